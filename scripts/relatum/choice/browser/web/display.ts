/** A jsPsych plugin for a display that lasts a set time. Unlike jsPsych's own, it waits while the
 * page is hidden or too small, so that no trial passes unseen. */

import { type JsPsych, type JsPsychPlugin, ParameterType, type TrialType } from "jspsych";
import type { Watch } from "../watch";

export interface Showing {
  html: string;
  ms: number;
  watch: Watch;
  onShown?: () => void;
}

const info = {
  name: "timed-display",
  version: "1.0.0",
  parameters: {
    /** A function, since jsPsych would copy an object. */
    showing: { type: ParameterType.FUNCTION, default: undefined },
  },
  data: {
    /** How long it really showed. */
    duration: { type: ParameterType.FLOAT },
  },
} as const;

type Info = typeof info;

export class TimedDisplay implements JsPsychPlugin<Info> {
  static info = info;

  constructor(private readonly jsPsych: JsPsych) {}

  async trial(display: HTMLElement, parameters: TrialType<Info>, onLoad?: () => void) {
    const { html, ms, watch, onShown } = (parameters.showing as () => Showing)();
    onLoad?.();
    const start = await watch.show(() => {
      display.innerHTML = html;
      onShown?.();
    });
    const end = await watch.show(() => {}, ms);
    return { duration: Math.round(10 * (end - start)) / 10 };
  }

  simulate(parameters: TrialType<Info>, mode: string, _: unknown, onLoad: () => void) {
    const finish = (data: object) => this.jsPsych.finishTrial(data);
    if (mode === "visual") {
      this.trial(this.jsPsych.getDisplayElement(), parameters, onLoad).then(finish);
    } else {
      onLoad();
      (parameters.showing as () => Showing)().onShown?.();
      finish({});
    }
  }
}
