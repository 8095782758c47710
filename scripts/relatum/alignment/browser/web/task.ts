/** The monsters' task, as the shell asks for it. */

import "./style.css";
import buttonResponse from "@jspsych/plugin-html-button-response";
import { card } from "../screens";
import { at, type Task } from "../study";
import { html, text } from "../texts";
import { MONSTERS, type Timings, trialsOf } from "./lists";
import { MapTrial } from "./map-trial";

/** Both features run through their values. One can go on once all have been shown. */
function animations(timings: Timings) {
  const { colour, angle } = MONSTERS.animations;
  const figure = (id: string, frames: string[]) =>
    `<figure><img id="${id}" src="${frames[0]}" alt=""><figcaption>${html(`meet_${id}`)}</figcaption></figure>`;
  let timer = 0;
  return {
    type: buttonResponse,
    stimulus: card(`<h1>${html("meet_title")}</h1><p>${html("meet")}</p>
      <div class="pair">${figure("colour", colour)}${figure("angle", angle)}</div>`),
    choices: [html("continue")],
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

export const task: Task = {
  images(number) {
    const { colour, angle } = MONSTERS.animations;
    return [...at(MONSTERS.looks, at(MONSTERS.lists, number).looks), ...colour, ...angle];
  },
  introduction: (timings) => [animations(timings as Timings)],
  steps(number, timings, session) {
    const list = at(MONSTERS.lists, number);
    return trialsOf(list).map((trial) => ({
      trial: { type: MapTrial, context: () => ({ trial, list, timings, session }) },
      block: trial.block,
      kind: trial.kind,
      notice: [text(`${trial.kind}_title`, { round: trial.block }), text(trial.kind)],
    }));
  },
};
