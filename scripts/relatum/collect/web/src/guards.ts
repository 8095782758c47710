/** What keeps an answer meant: no echo of the last one counts, and none in a window too small. */

import { byId, card, paragraph } from "./dom";
import { text } from "./texts";

const ECHO = { ms: 500, pixels: 24 }; // as far apart as the halves of a double click or tap

const isIn = (event: Event, selector: string) =>
  event.target instanceof Element && event.target.closest(selector) !== null;

function drop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Drop the second half of a double click or a double Enter, and the repeats of a held key. They
 * would answer the next screen unseen. Call it before anything else listens. */
export function dropEchoes(): void {
  let click = { time: -Infinity, x: 0, y: 0 };
  let pressed = -Infinity;
  let isEcho = false;

  function onPointer(event: MouseEvent): void {
    if (event.type === "pointerdown") {
      const apart = Math.hypot(event.clientX - click.x, event.clientY - click.y);
      isEcho = performance.now() - click.time < ECHO.ms && apart < ECHO.pixels;
    } else if (!event.detail) return; // by a key
    if (isEcho) drop(event);
    else if (event.type === "click" && isIn(event, "button, [type=submit], [data-option]")) {
      click = { time: performance.now(), x: event.clientX, y: event.clientY };
    }
  }

  function onKey(event: KeyboardEvent): void {
    const isEnter = event.key === "Enter";
    if (isIn(event, isEnter ? "textarea" : "textarea, input:not([type=submit])")) return;
    if (isEnter || event.key === " ") {
      if (event.repeat || performance.now() - pressed < ECHO.ms) drop(event);
      else pressed = performance.now();
    } else if (event.repeat) event.stopImmediatePropagation(); // it may still scroll
  }

  for (const type of ["pointerdown", "mousedown", "click"] as const) {
    addEventListener(type, onPointer, true);
  }
  addEventListener("keydown", (event) => isCovered() && event.stopImmediatePropagation(), true);
  addEventListener("keydown", onKey, true);
}

const cover = () => byId("small") as HTMLDialogElement;

/** Whether the window is too small. The event `cover` tells of a change. */
export const isCovered = () => cover().open;

export async function uncovered(): Promise<void> {
  while (isCovered()) await new Promise((then) => addEventListener("cover", then, { once: true }));
}

/** Cover the study whenever its window is too small. Returns the function that ends this. */
export function requireSize([width, height]: [number, number], ...advice: Node[]): () => void {
  const isLarge = matchMedia(`(min-width: ${width}px) and (min-height: ${height}px)`);
  const lines = [text("small", { width, height }), text("small_device")].map(paragraph);
  cover().replaceChildren(card(text("small_title"), ...lines, ...advice));
  let isWatching = true;
  const update = () => {
    if (isCovered() === (isWatching && !isLarge.matches)) return;
    if (isCovered()) cover().close();
    else cover().showModal();
    dispatchEvent(new Event("cover"));
  };
  isLarge.onchange = cover().onclose = update; // Escape closes a dialog
  update();
  return () => {
    isWatching = false;
    update();
  };
}
