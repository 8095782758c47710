/** A trial's displays. Their time stands still out of view, where jsPsych's timers would run on. */

import ButtonResponse from "@jspsych/plugin-html-button-response";
import type { JsPsych } from "jspsych";
import { timeInView } from "../in-view";
import { OwnTrial } from "../own-trial";
import { between, type Watch } from "../watch";

export interface Showing {
  html: string;
  ms: number;
  watch: Watch;
  onShown?: () => void;
  onOver(duration: number): void;
}

export class TimedDisplay extends OwnTrial<Showing> {
  protected async play({ html, ms, watch, onShown, onOver }: Showing, display: HTMLElement) {
    const start = await watch.show(() => {
      display.innerHTML = html;
      onShown?.();
    });
    onOver(between(start, await watch.show(() => {}, ms)));
  }

  protected pretend({ onShown }: Showing, display: HTMLElement | null): void {
    if (!display) onShown?.();
  }
}

export class Choice extends ButtonResponse {
  constructor(private readonly runner: JsPsych) {
    super(runner);
  }

  override trial(...[display, parameters]: Parameters<ButtonResponse["trial"]>): void {
    super.trial(display, { ...parameters, trial_duration: null as never });
    const asked = display.firstElementChild;
    if (!parameters.trial_duration) return;
    timeInView(parameters.trial_duration).then(() => {
      if (asked?.isConnected) this.runner.finishTrial({ response: null, rt: null });
    });
  }
}
