/** A clock that stands still while the page is hidden, or its window is too small. */

import { isCovered } from "./guards";
import { pause } from "./session";

export const isInView = () => !document.hidden && !isCovered();

let stoppedAt: number | null = document.hidden ? performance.now() : null;
let stoppedFor = 0;
const waiting: (() => void)[] = [];

const now = () => (stoppedAt ?? performance.now()) - stoppedFor;

function update(): void {
  if (!isInView()) {
    stoppedAt ??= performance.now();
    return;
  }
  stoppedFor = performance.now() - now();
  stoppedAt = null;
  for (const resume of waiting.splice(0)) resume();
}

document.addEventListener("visibilitychange", update);
addEventListener("cover", update);

/** Resolves once the page has been in view for this many more milliseconds. */
export async function timeInView(ms: number): Promise<void> {
  const end = now() + ms;
  while (stoppedAt !== null || end - now() >= 1) {
    if (stoppedAt === null) await pause(end - now());
    else await new Promise<void>((resume) => waiting.push(resume));
  }
}
