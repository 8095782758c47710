/** The screens around the trials, on jsPsych's own plugins. */

import browserCheck from "@jspsych/plugin-browser-check";
import buttonResponse from "@jspsych/plugin-html-button-response";
import instructions from "@jspsych/plugin-instructions";
import preload from "@jspsych/plugin-preload";
import htmlForm from "@jspsych/plugin-survey-html-form";

const LEAST = { width: 720, height: 520 };
const GENDERS = ["female", "male", "non-binary", "other"];

export const card = (html: string) => `<div class="card">${html}</div>`;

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

export function images(files: string[]) {
  return {
    type: preload,
    images: files,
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
