/** The screens around the trials, on jsPsych's own plugins. */

import browserCheck from "@jspsych/plugin-browser-check";
import buttonResponse from "@jspsych/plugin-html-button-response";
import instructions from "@jspsych/plugin-instructions";
import preload from "@jspsych/plugin-preload";
import htmlForm from "@jspsych/plugin-survey-html-form";
import { at, type List, type Timings, type Trial } from "./study";

const LEAST = { width: 720, height: 520 };
const GENDERS = ["female", "male", "non-binary", "other"];

const card = (html: string) => `<div class="card">${html}</div>`;

function focusFirst(selector: string): void {
  document.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

export function notice(title: string, text: string, onStart?: () => void) {
  return {
    type: buttonResponse,
    stimulus: card(`<h1>${title}</h1><p>${text}</p>`),
    choices: ["Continue"],
    on_start: onStart,
    on_load: () => focusFirst(".jspsych-btn"),
  };
}

export const sizeCheck = {
  type: browserCheck,
  features: ["width", "height"],
  minimum_width: LEAST.width,
  minimum_height: LEAST.height,
  window_resize_message: card(`<h1>Your window is too small</h1>
    <p>Please make it larger, or turn your device. This study needs a tablet or a computer.</p>
    <p>It needs <span id="browser-check-min-width"></span> ×
    <span id="browser-check-min-height"></span> pixels, and has
    <span id="browser-check-actual-width"></span> ×
    <span id="browser-check-actual-height"></span>.</p>`),
  resize_fail_button_text: "I cannot make it larger",
  exclusion_message: () =>
    card("<h1>Sorry</h1><p>Please open this link on a tablet or a computer.</p>"),
};

export function consent(onAnswer: (agrees: boolean) => void) {
  return {
    type: buttonResponse,
    stimulus: card(STUDY.texts.consent),
    choices: ["I agree to take part", "I do not agree"],
    css_classes: ["consent"],
    on_finish: (data: { response: number }) => onAnswer(data.response === 0),
  };
}

export function aboutYou(onAnswer: (age: number | null, gender: string | null) => void) {
  const options = GENDERS.map((gender) => `<option>${gender}</option>`).join("");
  return {
    type: htmlForm,
    html: card(`<h1>About you</h1><p>You may leave either of these out.</p>
      <label>Your age <input id="age" name="age" type="number" min="1" max="120" step="1"></label>
      <label>Your gender <select name="gender"><option value="">prefer not to say</option>
      ${options}</select></label>`),
    autofocus: "age",
    on_finish: ({ response }: { response: { age: string; gender: string } }) =>
      onAnswer(Number(response.age) || null, response.gender || null),
  };
}

export function images(list: List) {
  const { colour, angle } = STUDY.animations;
  return {
    type: preload,
    images: [...at(STUDY.looks, list.looks), ...colour, ...angle],
    message: "<p>Loading the pictures…</p>",
    error_message: card("<h1>The pictures did not load</h1><p>Please reload this page.</p>"),
  };
}

export function briefing() {
  return {
    type: instructions,
    pages: STUDY.texts.instructions.map(card),
    show_clickable_nav: true,
    button_label_previous: "Back",
  };
}

/** Both features run through their values. One can go on once all have been shown. */
export function animations(timings: Timings) {
  const { colour, angle } = STUDY.animations;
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
export function lead({ kind, block }: Trial): [title: string, text: string] {
  const round = `Round ${block} of ${STUDY.protocol.blocks}`;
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
