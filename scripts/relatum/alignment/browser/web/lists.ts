/** What `site.py` adds to the study, and the trials of a list. */

import { at, type Study } from "../study";

export type Place = [x: number, y: number]; // from -1 to 1, with y upwards

export type Timings = {
  cue: number;
  monster: number;
  gap: number;
  feedback: number;
  animation: number;
};

export interface List {
  rotation: "unrotated" | "rotated";
  looks: number; // which of the study's sets of images
  homes: number[]; // by monster, its house
  items: number[]; // by learning trial, its monster
  newHome: number; // of the two new houses, which come after the old ones
}

interface Monsters extends Study {
  protocol: { blocks: number; observation_rounds: number; timings: Timings };
  places: Record<List["rotation"], Place[]>;
  room: number; // how far a house reaches from its place
  looks: string[][]; // by house, the image of the monster that has its coordinates
  animations: { colour: string[]; angle: string[] };
  lists: List[];
}

export const MONSTERS = STUDY as Monsters;

export type Kind = "observe" | "choice" | "generalise";

export interface Trial {
  number: number; // from 1
  block: number;
  kind: Kind;
  item: number;
  home: number;
}

export function trialsOf(list: List): Trial[] {
  const rounds = MONSTERS.protocol.observation_rounds + 1;
  const trials = list.items.map((item, i): Trial => {
    const round = Math.floor(i / list.homes.length);
    const kind = round % rounds === rounds - 1 ? "choice" : "observe";
    const block = Math.floor(round / rounds) + 1;
    return { number: i + 1, block, kind, item, home: at(list.homes, item) };
  });
  const home = list.homes.length + list.newHome;
  return [...trials, { number: trials.length + 1, block: 0, kind: "generalise", item: home, home }];
}
