/** The screen of a trial: the holding pen, the other monsters, and the map. */

import { element } from "../dom";
import { at } from "../study";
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
  readonly submit = element("button", { id: "submit", className: "jspsych-btn" }, "Submit");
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
      house.ariaLabel = `House ${i + 1}`;
      this.map.append(house);
    }
    this.map.ariaLabel = "The neighbourhood";
    this.map.addEventListener("keydown", (event) => this.steer(event));
    this.submit.disabled = true;
    const main = element("section", {}, this.prompt, this.map, this.submit);
    this.root = element("div", { className: "scene" }, this.side, main);
  }

  monster(item: number): HTMLImageElement {
    const src = at(at(MONSTERS.looks, this.list.looks), item);
    return element("img", { src, alt: "A monster", draggable: false });
  }

  say(text: string, tone = ""): void {
    this.prompt.textContent = text;
    this.prompt.dataset.tone = tone;
  }

  fillPen(item: number, others: number[]): void {
    this.pen.append(this.monster(item));
    this.side.append(element("h2", {}, "Holding pen"), this.pen);
    if (!others.length) return;
    const grid = element("div", { className: "others" }, ...others.map((it) => this.monster(it)));
    grid.style.setProperty("--columns", String(Math.max(3, Math.ceil(Math.sqrt(others.length)))));
    this.side.append(element("h2", {}, "Other monsters"), grid);
  }

  /** Put the monster in one house, and take it from wherever it was. */
  house(item: number | null, home: number): void {
    for (const image of this.root.querySelectorAll(".house img, .pen img")) image.remove();
    if (item !== null) at(this.houses, home).append(this.monster(item));
  }

  mark(name: "cued" | "chosen" | "wrong", which: number | null): void {
    for (const [i, house] of this.houses.entries()) {
      house.classList.toggle(name, i === which);
      if (name === "chosen") house.ariaPressed = String(i === which);
    }
  }

  allow(isAllowed: (house: number) => boolean): void {
    for (const [i, house] of this.houses.entries()) house.disabled = !isAllowed(i);
  }

  /** An arrow key goes to the nearest house in its direction, from the centre at first. */
  private steer(event: KeyboardEvent): void {
    const direction = ARROWS[event.key];
    if (!direction) return;
    event.preventDefault();
    const from = this.places[this.houses.indexOf(event.target as HTMLButtonElement)] ?? [0, 0];
    const ahead = this.places
      .map(([x, y], i) => {
        const [across, up] = [x - from[0], y - from[1]];
        const along = across * direction[0] + up * direction[1];
        return { house: at(this.houses, i), along, cost: (across ** 2 + up ** 2) / along };
      })
      .filter(({ house, along }) => along > 0.001 && !house.disabled);
    ahead.sort((a, b) => a.cost - b.cost)[0]?.house.focus();
  }
}
