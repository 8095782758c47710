/** The screens around the trials, on jsPsych's own plugins. */

import buttonResponse from "@jspsych/plugin-html-button-response";
import instructions from "@jspsych/plugin-instructions";
import preload from "@jspsych/plugin-preload";
import { escaped, html } from "./texts";

export const card = (content: string) => `<div class="card">${content}</div>`;

function focusOn(selector: string): void {
  document.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

/** A part of the timeline, during which the page's `data-screen` has this name. */
export function named(screen: string, timeline: object[], onStart?: () => void) {
  return {
    timeline,
    on_timeline_start() {
      document.body.dataset.screen = screen;
      delete document.body.dataset.trial;
      scrollTo(0, 0);
      onStart?.();
    },
  };
}

export function notice(title: string, text: string) {
  return named("notice", [
    {
      type: buttonResponse,
      stimulus: card(`<h1>${escaped(title)}</h1><p>${escaped(text)}</p>`),
      choices: [html("continue")],
      on_load: () => focusOn(".jspsych-btn"),
    },
  ]);
}

function either(content: string, choices: string[], onAnswer: (isFirst: boolean) => void) {
  return {
    type: buttonResponse,
    stimulus: card(content),
    choices: choices.map((name) => html(name)),
    css_classes: ["either"],
    on_finish: (data: { response: number }) => onAnswer(data.response === 0),
  };
}

export function consent(onAnswer: (agrees: boolean) => void) {
  return named("consent", [either(STUDY.texts.consent, ["agree", "decline"], onAnswer)]);
}

export function samePerson(onAnswer: (isSame: boolean) => void) {
  const question = `<h1>${html("who_title")}</h1><p>${html("who")}</p>`;
  return named("who", [either(question, ["who_same", "who_other"], onAnswer)]);
}

export function images(files: string[]) {
  return named("loading", [
    {
      type: preload,
      images: files,
      message: `<p>${html("loading")}</p>`,
      error_message: card(`<p>${html("not_loaded")}</p>`),
    },
  ]);
}

export function briefing() {
  const focusNext = () => focusOn("#jspsych-instructions-next");
  return named("instructions", [
    {
      type: instructions,
      pages: STUDY.texts.instructions.map(card),
      show_clickable_nav: true,
      allow_keys: false, // whose arrows would point the wrong way in some languages
      button_label_previous: html("back"),
      button_label_next: html("next"),
      on_load: focusNext,
      on_page_change: focusNext,
    },
  ]);
}
