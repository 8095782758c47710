/** One trial as a jsPsych timeline: a cross, then a study display or a choice and its feedback. */

import buttonResponse from "@jspsych/plugin-html-button-response";
import type { Ended } from "../records";
import type { Session } from "../session";
import { at } from "../study";
import { Watch } from "../watch";
import { TimedDisplay } from "./display";
import { TASK, type Timings, type Trial } from "./lists";
import * as scene from "./scene";

/** On a keyboard that is set to another script, a letter's or digit's key counts by its place. */
function placeOf(event: KeyboardEvent, keys: string[]): number {
  const typed = event.key === " " ? "space" : event.key.toLowerCase();
  if (keys.includes(typed) || /^[a-z0-9]$/.test(typed)) return keys.indexOf(typed);
  return keys.indexOf(event.code.replace(/^(Key|Digit)/, "").toLowerCase());
}

/** Let the response keys press the buttons. Returns the function that ends this. */
function listenForKeys(keys: string[]): () => void {
  const onKey = (event: KeyboardEvent) => {
    const button = document.querySelectorAll<HTMLElement>(".option")[placeOf(event, keys)];
    if (!button || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    button.click();
  };
  addEventListener("keydown", onKey);
  return () => removeEventListener("keydown", onKey);
}

/** A simulated participant picks the best option more often as the study goes on, or guesses. */
function simulatedChoice({ number, options, target }: Trial): number {
  const knows = target !== null && Math.random() < number / (number + 20);
  return knows ? options.indexOf(target) : Math.floor(Math.random() * options.length);
}

export function timeline(trial: Trial, timings: Timings, session: Session): object {
  const { keys, deadline } = TASK.protocol;
  const durations: Ended["durations"] = {};
  let watch: Watch;
  let place: number | null = null;
  let stopListening = () => {};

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
    showing: () => ({ html: html(), ms: timings[name], watch, onShown }),
    on_finish({ duration }: { duration?: number }) {
      if (duration !== undefined) durations[`${name}_ms`] = duration;
    },
  });

  const choice = {
    type: buttonResponse,
    stimulus: scene.item(trial),
    choices: trial.options.map(String),
    button_html: (_: string, i: number) => scene.option(trial, i),
    button_layout: "flex",
    prompt: scene.question(trial),
    trial_duration: deadline,
    simulation_options: () => ({ data: { response: simulatedChoice(trial) } }),
    on_load() {
      if (keys) stopListening = listenForKeys(keys);
    },
    on_finish(data: { response: number | null; rt: number | null }) {
      stopListening();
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
