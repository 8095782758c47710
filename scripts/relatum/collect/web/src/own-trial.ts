/** The base of a task's own jsPsych plugin, for trials that none of jsPsych's can show. */

import { type JsPsych, ParameterType } from "jspsych";

type Given<Context> = { context: () => Context }; // a function, since jsPsych would copy an object

export abstract class OwnTrial<Context> {
  static info = {
    name: "own-trial",
    version: "1.0.0",
    parameters: { context: { type: ParameterType.FUNCTION, default: undefined } },
    data: {},
  };

  constructor(protected readonly jsPsych: JsPsych) {}

  /** Show the trial, and save its records. */
  protected abstract play(context: Context, display: HTMLElement): Promise<void>;

  /** Answer as a simulated participant: on the `display`, or with none by saving the records. */
  protected abstract pretend(context: Context, display: HTMLElement | null): void;

  async trial(display: HTMLElement, { context }: Given<Context>, onLoad: () => void) {
    const played = this.play(context(), display);
    onLoad();
    await played;
    return {};
  }

  simulate(given: Given<Context>, mode: string, _: unknown, onLoad: () => void): void {
    const display = mode === "visual" ? this.jsPsych.getDisplayElement() : null;
    const played = display ? this.trial(display, given, onLoad) : Promise.resolve(onLoad());
    this.pretend(given.context(), display);
    played.then(() => this.jsPsych.finishTrial({}));
  }
}
