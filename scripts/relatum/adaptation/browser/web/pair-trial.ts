/** The jsPsych plugin for all four kinds of trial. None has feedback. */

import { element } from "../dom";
import { keySymbol } from "../keys";
import { OwnTrial } from "../own-trial";
import type { Session } from "../session";
import { at, type Timings } from "../study";
import { text } from "../texts";
import { between, UNWATCHED, Watch } from "../watch";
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

/** The probe about two pictures has keys with no left and right, as its layout has none. */
function buttonsOf({ answers, question }: Context): HTMLButtonElement[] {
  const keys =
    question === "which" ? ["arrowup", "arrowdown"] : [text("first_key"), text("second_key")];
  return answers.map((name, i) => {
    const shortcut = at(keys, i).toLowerCase();
    const label = [text(name), element("kbd", {}, keySymbol(shortcut))];
    const button = element("button", { className: "answer", disabled: true }, ...label);
    Object.assign(button.dataset, { option: ORDER.answers.indexOf(name), shortcut });
    return button;
  });
}

function answered(buttons: HTMLButtonElement[]): Promise<number> {
  return new Promise((resolve) => {
    for (const button of buttons) button.onclick = () => resolve(Number(button.dataset.option));
  });
}

export class PairTrial extends OwnTrial<Context> {
  protected async play(task: Context, display: HTMLElement) {
    const { question, timings } = task;
    const frames = question === "trend" ? [] : [frame(), frame()];
    const buttons = buttonsOf(task);
    const parts = [
      element("p", { className: "prompt" }, task.prompt),
      element("div", { className: "pictures" }, ...frames),
      element("div", { className: "answers" }, ...buttons),
    ];
    display.replaceChildren(element("div", { className: `scene ${question}` }, ...parts));
    const watch = new Watch();
    const onset = await watch.show(() => {
      if (frames.length) draw(frames, task.pair);
      for (const button of buttons) button.disabled = false;
    }, timings.gap);
    const response = buttons.length ? await answered(buttons) : null;
    this.commit(task, response, response === null ? null : between(onset, watch.now()), watch);
    const durations: Record<string, number> = { gap: onset };
    if (response === null)
      durations.pair = between(onset, await watch.show(() => {}, timings.pair));
    task.session.record({ trial_type: "ended", trial: task.number, durations, ...watch.stop() });
  }

  private commit(task: Context, response: number | null, rt: number | null, watch?: Watch): void {
    const others = task.answers.map((name) => ORDER.answers.indexOf(name));
    const answer = { response, rt, others, clicks: watch?.takeClicks() ?? [] };
    const place = { trial: task.number, item: task.list, home: null };
    task.session.record({ trial_type: "shown", ...place, ...answer });
  }

  /** A participant who is simulated in the browser only guesses. */
  protected pretend(task: Context, display: HTMLElement | null): void {
    const random = this.jsPsych.randomization;
    const name = task.answers[random.randomInt(0, 1)];
    const response = name ? ORDER.answers.indexOf(name) : null;
    const rt = name ? Math.round(random.sampleExGaussian(1200, 200, 1 / 400, true)) : null;
    if (!display) {
      this.commit(task, response, rt);
      task.session.record({ trial_type: "ended", trial: task.number, ...UNWATCHED });
    } else if (rt !== null) {
      const button = display.querySelector<HTMLElement>(`[data-option="${response}"]`);
      setTimeout(() => button?.click(), (task.timings.gap ?? 0) + rt);
    }
  }
}
