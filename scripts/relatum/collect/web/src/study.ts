/** What `study.js` and `saver.js` say. `site.py` writes both. And what a task must give. */

import type { Session } from "./session";

export type Timings = Record<string, number>; // in ms

export interface Question {
  name: string;
  text: string;
  options: string[] | null;
  range: [low: number, high: number] | null;
  required: boolean;
}

export interface Study {
  name: string; // of its data set
  id: string; // the digest of the protocol
  protocol: { timings: Timings };
  texts: {
    id: string;
    consent: string; // in HTML, as are the next two
    instructions: string[];
    debriefing: string;
    short: Record<string, string>;
    questions: Question[];
  };
  lists: unknown[]; // which take the cells in turn
  cells: number;
  minAge: number;
  idleMinutes: number;
}

export type SaverSettings = {
  completion?: string | null;
  code?: string | null;
  store?: string; // tells one database or DataPipe experiment from another
} & ({ kind: "none" | "server" | "jatos" } | { kind: "datapipe"; api: string; experiment: string });

declare global {
  const STUDY: Study;
  const SAVER: SaverSettings;
}

/** One trial, as jsPsych runs it. It saves a `Shown` and an `Ended` through its session. */
export interface Step {
  trial: object; // or a timeline
  block: number;
  kind: string;
  notice?: [title: string, text: string]; // plain text, said where a block or a run of one kind begins
}

/** What a task gives the shell, for each trial list by its number. It lies in `task/task.ts`. */
export interface Task {
  least?: [width: number, height: number]; // the smallest window, in pixels
  load?(list: number): Promise<void>; // what the rest needs, if `study.js` lacks it
  images(list: number): string[];
  introduction(timings: Timings): object[]; // the screens after the instructions
  steps(list: number, timings: Timings, session: Session): Step[];
}

export function at<T>(values: readonly T[], index: number): T {
  const value = values[index];
  if (value === undefined) throw new Error(`The study has no entry ${index}.`);
  return value;
}
