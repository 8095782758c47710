/** What `site.py` adds to the study, and the trials of a list. */

import { at, type Study } from "../study";

export type Stimulus = { text: string } | { picture: string };
export type Timings = { gap: number; study: number; feedback: number };

interface Row {
  kind: "practice" | "study" | "choice" | "test" | "generalise";
  item: Stimulus | null;
  target: number | null; // an option
  feedback: "answer" | "verdict" | "none" | ""; // empty for the reward alone
  prompt: string;
}

interface ChoiceStudy extends Study {
  protocol: { timings: Timings; keys: string[] | null; deadline: number | null };
  options: Stimulus[];
  rows: Row[];
  lists: [row: number, part: number, options: number[], payoffs: number[]][][];
}

export const TASK = STUDY as ChoiceStudy;

export interface Trial extends Row {
  number: number; // from 1
  row: number;
  part: number;
  options: number[]; // from left to right
  payoffs: number[]; // of those, if the trial pays
}

/** Nothing is drawn here, so that a reload changes no order and no reward. */
export function trialsOf(list: number): Trial[] {
  return at(TASK.lists, list).map(([row, part, options, payoffs], i) => {
    return { ...at(TASK.rows, row), number: i + 1, row, part, options, payoffs };
  });
}
