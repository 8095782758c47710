/** What is saved. `records.py` checks the same shapes. */

export type Recruitment = Partial<
  Record<"PROLIFIC_PID" | "STUDY_ID" | "SESSION_ID" | "participant", string>
>;

export interface Click {
  on: number | "submit" | "elsewhere"; // a number is an option
  time: number; // ms from the trial's start
  by: "mouse" | "touch" | "pen" | "keyboard";
}

interface Common {
  relatum: 1;
  run: string;
  trial: number;
}

/** Made once a participant has consented. The saver adds the list. */
export interface Start extends Common {
  trial_type: "start";
  study: string;
  protocol: unknown;
  texts: string;
  list: number;
  began: number; // ms since 1970
  simulated: boolean;
  recruitment: Recruitment;
  age: number | null;
  gender: string | null;
  window: [width: number, height: number];
}

/** Saved before a trial reveals its answer, so that a reload cannot repeat it. */
export interface Shown extends Common {
  trial_type: "shown";
  elapsed: number; // ms since the start
  item: number;
  home: number | null; // the right option, if there is one
  response: number | null; // null if nothing was asked, or no answer came in time
  rt: number | null;
  reward?: number | null; // as it was shown
  others: number[]; // the items or options beside it, in their order
  clicks: Click[];
}

/** Saved when a trial has run to its end. */
export interface Ended extends Common {
  trial_type: "ended";
  durations: Record<string, number>; // by display
  clicks: Click[]; // those since it was shown
  focus_losses: number;
  away: number; // ms
}

/** The answers to the questions at the end. */
export interface Answers extends Common {
  trial_type: "answers";
  trial: 0;
  answers: Record<string, string>;
}

export type Saved = Start | Shown | Ended | Answers;
export type Fields<T> = Omit<T, "relatum" | "run">;
