/** One trial as a jsPsych timeline: a cross, then a study display or a choice and its feedback. */

import type { Ended } from "../records";
import type { Session } from "../session";
import { at } from "../study";
import { Watch } from "../watch";
import { TASK, type Timings, type Trial } from "./lists";
import { Choice, type Showing, TimedDisplay } from "./plugins";
import * as scene from "./scene";

/** A simulated participant picks the best option more often as the study goes on, or guesses. */
function simulatedChoice({ number, options, target }: Trial): number {
  const knows = target !== null && Math.random() < number / (number + 20);
  return knows ? options.indexOf(target) : Math.floor(Math.random() * options.length);
}

export function timeline(trial: Trial, timings: Timings, session: Session): object {
  const durations: Ended["durations"] = {};
  let watch: Watch;
  let place: number | null = null;

  function commit(rt: number | null): void {
    const chosen = <T>(values: T[]) => (place === null ? null : (values[place] ?? null));
    session.record({
      trial_type: "shown",
      trial: trial.number,
      item: trial.row,
      home: trial.target,
      response: chosen(trial.options),
      rt,
      reward: chosen(trial.payoffs),
      others: trial.options,
      clicks: watch.takeClicks(),
    });
  }

  const timed = (name: keyof Timings, html: () => string, onShown?: () => void) => ({
    type: TimedDisplay,
    context: (): Showing => ({
      html: html(),
      ms: timings[name],
      watch,
      onShown,
      onOver: (duration) => Object.assign(durations, { [`${name}_ms`]: duration }),
    }),
  });

  const choice = {
    type: Choice,
    stimulus: scene.item(trial),
    choices: trial.options.map(String),
    button_html: (_: string, i: number) => scene.option(trial, i),
    button_layout: "flex",
    prompt: scene.question(trial),
    trial_duration: TASK.protocol.deadline,
    simulation_options: () => ({ data: { response: simulatedChoice(trial) } }),
    on_finish(data: { response: number | null; rt: number | null }) {
      place = data.response;
      commit(data.rt);
    },
  };
  const feedback = {
    timeline: [timed("feedback", () => scene.feedback(trial, place))],
    conditional_function: () => trial.feedback !== "none" || place === null,
  };
  const study = timed(
    "study",
    () => scene.studied(trial),
    () => commit(null),
  );

  const isPictures = trial.options.some((it) => "picture" in at(TASK.options, it));
  const count = trial.options.length;
  return {
    timeline: [
      timed("gap", () => (timings.gap ? scene.CROSS : "")),
      ...(trial.kind === "study" ? [study] : [choice, feedback]),
    ],
    css_classes: ["choosing", count > (isPictures ? 10 : 12) ? "many" : count > 4 ? "some" : "few"],
    on_timeline_start() {
      watch = new Watch();
    },
    on_timeline_finish() {
      session.record({ trial_type: "ended", trial: trial.number, durations, ...watch.stop() });
    },
  };
}
