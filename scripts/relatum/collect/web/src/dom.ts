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

/** A screen that nothing follows. */
export function message(title: string, text: string, ...more: Node[]): void {
  const card = element("div", { className: "card" }, element("h1", {}, title));
  card.append(element("p", {}, text), ...more);
  byId("display").replaceChildren(card);
}
