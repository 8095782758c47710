/** Response keys. A button names its key, in lower case, as `data-shortcut`. */

const ARROWS: Record<string, string> = {
  arrowleft: "←",
  arrowright: "→",
  arrowup: "↑",
  arrowdown: "↓",
};

export const keySymbol = (key: string) => ARROWS[key] ?? key.toUpperCase();

/** On a keyboard that is set to another script, a letter's or digit's key counts by its place. */
function namesOf(event: KeyboardEvent): string[] {
  const typed = event.key === " " ? "space" : event.key.toLowerCase();
  const place = event.code.replace(/^(Key|Digit)/, "").toLowerCase();
  return /^[a-z0-9]$/.test(typed) ? [typed] : [typed, place];
}

export function pressShortcut(event: KeyboardEvent): void {
  const buttons = [...document.querySelectorAll<HTMLElement>("[data-shortcut]:enabled")];
  if (!buttons.length || event.ctrlKey || event.metaKey || event.altKey) return;
  const [button] = namesOf(event).flatMap((name) =>
    buttons.filter((it) => it.dataset.shortcut === name),
  );
  if (!button) return;
  event.preventDefault();
  button.click();
}
