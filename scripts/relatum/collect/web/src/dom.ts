export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no ${id}.`);
  return found;
}

export const paragraph = (text: string) => element("p", {}, text);

export function card(title: string, ...content: Node[]): HTMLElement {
  return element("div", { className: "card" }, element("h1", {}, title), ...content);
}

/** A screen that nothing follows. */
export function message(title: string, text: string, ...more: Node[]): void {
  byId("display").replaceChildren(card(title, paragraph(text), ...more));
}
