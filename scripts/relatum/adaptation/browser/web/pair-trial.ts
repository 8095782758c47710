/** The jsPsych plugin for all four kinds of trial. None has feedback. */

import { type JsPsych, type JsPsychPlugin, ParameterType, type TrialType } from "jspsych";
import { element } from "../dom";
import type { Session } from "../session";
import { at, type Timings } from "../study";
import { text } from "../texts";
import { Watch } from "../watch";
import { ORDER, type Pair, type Question } from "./lists";
import { draw, frame } from "./pictures";

export interface Context {
  number: number; // from 1
  list: number;
  question: Question;
  prompt: string;
  pair: Pair;
  answers: string[]; // in their order on the screen
  timings: Timings;
  session: Session;
}

const info = {
  name: "pair-trial",
  version: "1.0.0",
  parameters: {
    /** A function, since jsPsych would copy an object. */
    task: { type: ParameterType.FUNCTION, default: undefined },
  },
  data: {},
} as const;

type Info = typeof info;
const ARROWS: Record<string, string> = { ArrowUp: "↑", ArrowDown: "↓" };
const tenths = (ms: number) => Math.round(10 * ms) / 10;

/** The probe about two pictures has keys with no left and right, as its layout has none. */
function buttonsOf({ answers, question }: Context): HTMLButtonElement[] {
  const keys = question === "which" ? Object.keys(ARROWS) : [text("first_key"), text("second_key")];
  return answers.map((name, i) => {
    const key = at(keys, i);
    const label = [text(name), element("kbd", {}, ARROWS[key] ?? key)];
    const button = element("button", { className: "answer", disabled: true }, ...label);
    Object.assign(button.dataset, { option: ORDER.answers.indexOf(name), key: key.toLowerCase() });
    return button;
  });
}

function answered(buttons: HTMLButtonElement[], watch: Watch): Promise<number> {
  const listening = new AbortController();
  return new Promise<number>((resolve) => {
    for (const button of buttons) button.onclick = () => resolve(Number(button.dataset.option));
    const onKey = (event: KeyboardEvent) => {
      const button = buttons.find((each) => each.dataset.key === event.key.toLowerCase());
      if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      watch.key(Number(button.dataset.option));
      resolve(Number(button.dataset.option));
    };
    addEventListener("keydown", onKey, { signal: listening.signal });
  }).finally(() => listening.abort());
}

export class PairTrial implements JsPsychPlugin<Info> {
  static info = info;

  constructor(private readonly jsPsych: JsPsych) {}

  async trial(display: HTMLElement, parameters: TrialType<Info>, onLoad?: () => void) {
    const task = (parameters.task as () => Context)();
    const { question, timings } = task;
    const frames = question === "trend" ? [] : [frame(), frame()];
    const buttons = buttonsOf(task);
    const parts = [
      element("p", { className: "prompt" }, task.prompt),
      element("div", { className: "pictures" }, ...frames),
      element("div", { className: "answers" }, ...buttons),
    ];
    display.replaceChildren(element("div", { className: `scene ${question}` }, ...parts));
    onLoad?.();
    const watch = new Watch();
    const onset = await watch.show(() => {
      if (frames.length) draw(frames, task.pair);
      for (const button of buttons) button.disabled = false;
    }, timings.gap);
    const response = buttons.length ? await answered(buttons, watch) : null;
    this.commit(task, response, response === null ? null : tenths(watch.now() - onset), watch);
    const durations: Record<string, number> = { gap: onset };
    if (response === null)
      durations.pair = tenths((await watch.show(() => {}, timings.pair)) - onset);
    task.session.record({ trial_type: "ended", trial: task.number, durations, ...watch.stop() });
    return {};
  }

  private commit(task: Context, response: number | null, rt: number | null, watch?: Watch): void {
    const others = task.answers.map((name) => ORDER.answers.indexOf(name));
    const answer = { response, rt, others, clicks: watch?.takeClicks() ?? [] };
    const place = { trial: task.number, item: task.list, home: null };
    task.session.record({ trial_type: "shown", ...place, ...answer });
  }

  /** A participant who is simulated in the browser only guesses. */
  simulate(
    parameters: TrialType<Info>,
    mode: "data-only" | "visual",
    _: unknown,
    onLoad: () => void,
  ) {
    const task = (parameters.task as () => Context)();
    const random = this.jsPsych.randomization;
    const name = task.answers[random.randomInt(0, 1)];
    const response = name ? ORDER.answers.indexOf(name) : null;
    const rt = name ? Math.round(random.sampleExGaussian(1200, 200, 1 / 400, true)) : null;
    if (mode === "visual") {
      const display = this.jsPsych.getDisplayElement();
      const press = () =>
        display.querySelector<HTMLElement>(`[data-option="${response}"]`)?.click();
      this.trial(display, parameters, onLoad).then((data) => this.jsPsych.finishTrial(data));
      if (rt !== null) setTimeout(press, (task.timings.gap ?? 0) + rt);
      return;
    }
    onLoad();
    this.commit(task, response, rt);
    const rest = { durations: {}, clicks: [], focus_losses: 0, away: 0 };
    task.session.record({ trial_type: "ended", trial: task.number, ...rest });
    this.jsPsych.finishTrial({});
  }
}
