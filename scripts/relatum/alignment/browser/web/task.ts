/** The monsters' task, as the shell asks for it. */

import "./style.css";
import buttonResponse from "@jspsych/plugin-html-button-response";
import { card } from "../screens";
import { at, type Task } from "../study";
import { MONSTERS, type Timings, type Trial, trialsOf } from "./lists";
import { MapTrial } from "./map-trial";

/** Both features run through their values. One can go on once all have been shown. */
function animations(timings: Timings) {
  const { colour, angle } = MONSTERS.animations;
  const figure = (id: string, frames: string[], caption: string) =>
    `<figure><img id="${id}" src="${frames[0]}" alt=""><figcaption>${caption}</figcaption></figure>`;
  let timer = 0;
  return {
    type: buttonResponse,
    stimulus: card(`<h1>Meet the monsters</h1><p>They differ in two ways.</p><div class="pair">
      ${figure("colour", colour, "The <strong>colour</strong> of the body")}
      ${figure("angle", angle, "The <strong>tilt</strong> of the stripes in the eye")}</div>`),
    choices: ["Continue"],
    enable_button_after: colour.length * timings.animation,
    on_load() {
      let frame = 0;
      timer = setInterval(() => {
        frame = (frame + 1) % colour.length;
        document.getElementById("colour")?.setAttribute("src", at(colour, frame));
        document.getElementById("angle")?.setAttribute("src", at(angle, frame));
      }, timings.animation);
    },
    on_finish: () => clearInterval(timer),
  };
}

/** What is said before a run of trials of one kind. */
function lead({ kind, block }: Trial): [title: string, text: string] {
  const round = `Round ${block} of ${MONSTERS.protocol.blocks}`;
  if (kind === "observe") {
    return [
      `${round}: watch`,
      "Each monster will appear in its home. Try to remember where it lives.",
    ];
  }
  if (kind === "choice") {
    return [`${round}: your turn`, "Select the house where each monster lives, and then Submit."];
  }
  return [
    "A new monster has moved in",
    "The houses that you know are occupied, and there are two new ones. Select the one where you " +
      "think the new monster lives, and then Submit. You will not be told whether you are right.",
  ];
}

export const task: Task = {
  images(number) {
    const { colour, angle } = MONSTERS.animations;
    return [...at(MONSTERS.looks, at(MONSTERS.lists, number).looks), ...colour, ...angle];
  },
  introduction: (timings) => [animations(timings as Timings)],
  steps(number, timings, session) {
    const list = at(MONSTERS.lists, number);
    return trialsOf(list).map((trial) => ({
      trial: { type: MapTrial, task: () => ({ trial, list, timings, session }) },
      block: trial.block,
      kind: trial.kind,
      notice: lead(trial),
    }));
  },
};
