/** Age and gender before the trials, and the researcher's questions after them. */

import htmlForm from "@jspsych/plugin-survey-html-form";
import { card, named } from "./screens";
import { at, type Question } from "./study";
import { escaped, html } from "./texts";

type Filled = Record<string, string>;

const GENDERS = ["female", "male", "non-binary", "other"];
const LONGEST_ANSWER = 2000;

/** A field's `data-fault` replaces the browser's own message, which is in the browser's language. */
function explainFaults(): void {
  const fields = document.querySelectorAll<HTMLInputElement>("[data-fault]");
  const check = () => {
    for (const field of fields) field.setCustomValidity("");
    for (const field of fields) {
      if (!field.validity.valid) field.setCustomValidity(field.dataset.fault ?? "");
    }
  };
  document.querySelector("form")?.addEventListener("input", check);
  check();
}

function form(screen: string, content: string, onAnswer: (filled: Filled) => void) {
  return named(screen, [
    {
      type: htmlForm,
      html: card(content),
      button_label: html("continue"),
      autofocus: screen === "about" ? "age" : "",
      on_load: explainFaults,
      on_finish: ({ response }: { response: Filled }) => onAnswer(response),
    },
  ]);
}

export function aboutYou(onAnswer: (age: number | null, gender: string | null) => void) {
  const options = GENDERS.map(
    (gender) => `<option value="${gender}">${html(`gender_${gender.replace("-", "_")}`)}</option>`,
  );
  const content = `<h1>${html("about_title")}</h1><p>${html("about")}</p>
    <label class="field">${html("age")} <input id="age" name="age" type="number"
      min="${STUDY.minAge}" max="120" step="1" data-fault="${html("age_invalid")}"></label>
    <label class="field">${html("gender")} <select name="gender">
      <option value="">${html("gender_none")}</option>${options.join("")}</select></label>`;
  return form("about", content, ({ age, gender }) => onAnswer(Number(age) || null, gender || null));
}

function answerField({ text, options, range, required }: Question, i: number): string {
  const fault = range
    ? html("question_range", { low: range[0], high: range[1] })
    : html("question_required");
  const field = `name="q${i}" data-fault="${fault}" ${required ? "required" : ""}`;
  const alone = `${field} aria-label="${escaped(text)}"`;
  const radio = (option: string, n: number) =>
    `<label><input type="radio" ${field} value="${n}">${escaped(option)}</label>`;
  if (options) return options.map(radio).join("");
  if (range) return `<input type="number" ${alone} min="${range[0]}" max="${range[1]}" step="any">`;
  return `<textarea ${alone} rows="3" maxlength="${LONGEST_ANSWER}"></textarea>`;
}

/** A question that was left out is not among the answers. */
export function questions(onAnswer: (answers: Filled) => void) {
  const asked = STUDY.texts.questions;
  const fields = asked.map(
    (it, i) => `<fieldset><legend>${escaped(it.text)}</legend>${answerField(it, i)}</fieldset>`,
  );
  return form("questions", `<h1>${html("questions_title")}</h1>${fields.join("")}`, (filled) => {
    const answers = asked.flatMap(({ name, options }, i) => {
      const given = filled[`q${i}`]?.trim();
      return given ? [[name, options ? at(options, Number(given)) : given]] : [];
    });
    onAnswer(Object.fromEntries(answers));
  });
}
