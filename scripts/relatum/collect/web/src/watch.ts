/** What happens during one trial: clicks, loss of focus, and when each display really came. */

import { isInView, timeInView } from "./in-view";
import type { Click } from "./records";

const MOST_CLICKS = 200;
const HALF_A_FRAME = 8;

/** How a trial ends that was simulated with no display. */
export const UNWATCHED = { durations: {}, clicks: [], focus_losses: 0, away: 0 };

/** To a tenth of a millisecond. */
export const between = (start: number, end: number) => Math.round(10 * (end - start)) / 10;

export class Watch {
  private readonly start = performance.now();
  private readonly listening = new AbortController();
  private clicks: Click[] = [];

  private leftAt: number | null = document.hasFocus() ? null : this.start;
  private losses = 0;
  private away = 0;

  constructor() {
    const options = { signal: this.listening.signal, capture: true };
    const onVisibility = () => (isInView() ? this.comeBack() : this.leave());
    addEventListener("pointerdown", (event) => this.press(event), options);
    addEventListener(
      "click",
      (event) => event.detail === 0 && this.note(event, "keyboard"),
      options,
    );
    addEventListener("blur", (event) => event.target === window && this.leave(), options);
    addEventListener("focus", (event) => event.target === window && onVisibility(), options);
    document.addEventListener("visibilitychange", onVisibility, options);
    addEventListener("cover", onVisibility, options);
  }

  now(): number {
    return between(this.start, performance.now());
  }

  /** Make a change in the first frame `after` so long in view, and say when. */
  async show(change: () => void, after = 0): Promise<number> {
    await timeInView(after - HALF_A_FRAME);
    await new Promise(requestAnimationFrame);
    if (!isInView()) return this.show(change);
    change();
    return this.now();
  }

  /** A press is noted, since a disabled button gives no click. */
  private press(event: PointerEvent): void {
    const kind = event.pointerType;
    this.note(event, kind === "touch" || kind === "pen" ? kind : "mouse");
  }

  private note(event: Event, by: Click["by"]): void {
    const button = (event.target as Element).closest<HTMLElement>("[data-option], #submit");
    const option = button?.dataset.option;
    const on = option ? Number(option) : button ? "submit" : "elsewhere";
    if (this.clicks.length < MOST_CLICKS) this.clicks.push({ on, time: this.now(), by });
  }

  /** Those since it was last asked. */
  takeClicks(): Click[] {
    return this.clicks.splice(0);
  }

  private leave(): void {
    if (this.leftAt !== null) return;
    this.leftAt = performance.now();
    this.losses += 1;
  }

  private comeBack(): void {
    if (this.leftAt !== null) this.away += performance.now() - this.leftAt;
    this.leftAt = null;
  }

  stop(): { clicks: Click[]; focus_losses: number; away: number } {
    this.comeBack();
    this.listening.abort();
    return { clicks: this.takeClicks(), focus_losses: this.losses, away: Math.round(this.away) };
  }
}
