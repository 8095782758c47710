/** The screen of a trial: the holding pen, the other monsters, and the map. */

import { element } from "../dom";
import { at } from "../study";
import { text } from "../texts";
import { type List, MONSTERS, type Place } from "./lists";

const HOUSE =
  '<svg viewBox="0 0 100 100" aria-hidden="true"><path d="M50 3 98 40H88V97H12V40H2Z"/></svg>';
const ARROWS: Record<string, Place> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export class Scene {
  readonly root: HTMLElement;
  readonly houses: HTMLButtonElement[];
  readonly submit = element("button", { id: "submit", className: "jspsych-btn" }, text("submit"));
  readonly map = element("div", { className: "map", tabIndex: -1, role: "group" });
  private readonly prompt = element("p", { className: "prompt", role: "status" });
  private readonly pen = element("div", { className: "pen" });
  private readonly side = element("aside");
  private readonly places: Place[];

  constructor(
    private readonly list: List,
    withNewHouses: boolean,
  ) {
    this.places = MONSTERS.places[list.rotation].slice(0, withNewHouses ? undefined : -2);
    this.houses = this.places.map(([x, y], i) => {
      const house = element("button", { className: "house", innerHTML: HOUSE, disabled: true });
      house.dataset.option = String(i);
      house.style.cssText = `left:${50 + 50 * x}%;top:${50 - 50 * y}%;width:${100 * MONSTERS.room}%`;
      house.classList.toggle("occupied", withNewHouses && i < list.homes.length);
      return house;
    });
    const reading = this.places.map(([x, y], i) => ({ x, y, house: at(this.houses, i) }));
    reading.sort((a, b) => b.y - a.y || a.x - b.x);
    for (const [i, { house }] of reading.entries()) {
      house.ariaLabel = text("house", { number: i + 1 });
      if (i < 9) house.dataset.key = String(i + 1);
      this.map.append(house);
    }
    this.map.ariaLabel = text("map");
    this.submit.disabled = true;
    const main = element("section", {}, this.prompt, this.map, this.submit);
    this.root = element("div", { className: "scene" }, this.side, main);
    this.root.addEventListener("keydown", (event) => this.onKey(event));
    this.root.tabIndex = -1; // so that keys still come after a click beside the map
  }

  monster(item: number): HTMLImageElement {
    const src = at(at(MONSTERS.looks, this.list.looks), item);
    return element("img", { src, alt: text("monster"), draggable: false });
  }

  say(text: string, tone = ""): void {
    this.prompt.textContent = text;
    this.prompt.dataset.tone = tone;
  }

  fillPen(item: number, others: number[]): void {
    this.pen.append(this.monster(item));
    this.side.append(element("h2", {}, text("pen")), this.pen);
    if (!others.length) return;
    const grid = element("div", { className: "others" }, ...others.map((it) => this.monster(it)));
    grid.style.setProperty("--columns", String(Math.max(3, Math.ceil(Math.sqrt(others.length)))));
    this.side.append(element("h2", {}, text("others")), grid);
  }

  /** Put the monster in one house, and take it from wherever it was. */
  house(item: number | null, home: number): void {
    for (const image of this.root.querySelectorAll(".house img, .pen img")) image.remove();
    if (item !== null) at(this.houses, home).prepend(this.monster(item));
  }

  mark(name: "cued" | "chosen", which: number | null): void {
    for (const [i, house] of this.houses.entries()) {
      house.classList.toggle(name, i === which);
      if (name === "chosen") house.ariaPressed = String(i === which);
    }
  }

  allow(isAllowed: (house: number) => boolean): void {
    for (const [i, house] of this.houses.entries()) house.disabled = !isAllowed(i);
  }

  /** A house's number or an arrow selects, and Enter submits. The numbers show only for someone
   * who uses them, since a label may help to remember a house. */
  private onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const focused = this.houses.find((house) => house === event.target);
    const [direction, digit] = [ARROWS[event.key], /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1]];
    let pressed: HTMLButtonElement | undefined;
    if (direction) pressed = this.neighbour(focused, direction);
    else if (digit) {
      document.body.classList.add("numbered");
      pressed = this.houses.find((house) => house.dataset.key === digit);
    } else if (event.key === "Enter" && (!focused || focused.classList.contains("chosen"))) {
      pressed = this.submit;
    } else return;
    event.preventDefault();
    pressed?.focus();
    pressed?.click();
  }

  /** The nearest house in a direction, from the centre at first. */
  private neighbour(house: HTMLButtonElement | undefined, direction: Place) {
    const from = house ? at(this.places, this.houses.indexOf(house)) : ([0, 0] as Place);
    const ahead = this.places
      .map(([x, y], i) => {
        const [across, up] = [x - from[0], y - from[1]];
        const along = across * direction[0] + up * direction[1];
        return { house: at(this.houses, i), along, cost: (across ** 2 + up ** 2) / along };
      })
      .filter(({ house, along }) => along > 0.001 && !house.disabled);
    return ahead.sort((a, b) => a.cost - b.cost)[0]?.house;
  }
}
