/** The HTML of a trial's screens. Each has the item, then the options, then a line of text. */

import { keySymbol } from "../keys";
import { at } from "../study";
import { escaped, html, text } from "../texts";
import { type Stimulus, TASK, type Trial } from "./lists";

const LONG = 24; // characters, past which a text is set smaller

export const CROSS = '<p class="cross">+</p>';

export function keyName(key: string): string {
  return key === "space" || key === "enter" ? text(`key_${key}`) : keySymbol(key);
}

function drawn(stimulus: Stimulus | null, name = ""): string {
  if (!stimulus) return "";
  if ("picture" in stimulus) {
    return `<img src="${stimulus.picture}" alt="${name}" draggable="false">`;
  }
  const size = stimulus.text.length > LONG ? "long" : "short";
  return `<span dir="auto" class="${size}">${escaped(stimulus.text)}</span>`;
}

export const item = (trial: Trial) => `<div class="item">${drawn(trial.item)}</div>`;

/** The button at a place. Once there are `marks`, it only shows what was chosen. */
export function option(trial: Trial, place: number, marks?: string): string {
  const [number, key] = [at(trial.options, place), TASK.protocol.keys?.[place]];
  const content = drawn(at(TASK.options, number), html("option", { number: place + 1 }));
  const label = key ? `<kbd>${escaped(keyName(key))}</kbd>` : "";
  const keyed = key ? `data-shortcut="${escaped(key)}" tabindex="-1"` : "";
  const state = marks === undefined ? keyed : "disabled";
  const button = `<button class="option ${marks ?? ""}" data-option="${number}" ${state}>`;
  return `${button}${content}${label}</button>`;
}

function line(words: string, tone = ""): string {
  return `<p class="line ${tone}" dir="auto" role="status">${escaped(words)}</p>`;
}

export const question = (trial: Trial) =>
  line(trial.prompt || text(trial.item ? "choose_for_item" : "choose"));

export function studied(trial: Trial): string {
  const target = trial.target === null ? "" : drawn(at(TASK.options, trial.target));
  const answer = target && `<div class="option right">${target}</div>`;
  return `${item(trial)}<div class="options">${answer}</div>${line(trial.prompt || text("study"))}`;
}

/** `place` is that of the chosen option, or null if no answer came in time. */
export function feedback(trial: Trial, place: number | null): string {
  const isRight = place !== null && trial.options[place] === trial.target;
  const tells = trial.feedback === "answer";
  const [words, tone] = outcome(trial, place, isRight);
  const buttons = trial.options.map((number, i) => {
    const marks = [i === place && `chosen ${tone}`, tells && number === trial.target && "right"];
    return option(trial, i, marks.filter(Boolean).join(" "));
  });
  return `${item(trial)}<div class="options">${buttons.join("")}</div>${line(words, tone)}`;
}

function outcome(trial: Trial, place: number | null, isRight: boolean): [string, string] {
  const answer = trial.feedback === "answer" && !isRight ? ` ${text("answer")}` : "";
  if (place === null) return [text("too_slow") + answer, "bad"];
  const points = trial.payoffs[place];
  if (points !== undefined && trial.feedback !== "verdict") {
    const [name, tone] = points > 0 ? ["won", "good"] : points ? ["lost", "bad"] : ["nothing", ""];
    return [text(name, { points: Math.abs(points) }) + answer, tone];
  }
  if (isRight) return [text("right"), "good"];
  return [text(trial.feedback === "answer" ? "wrong_answer" : "wrong"), "bad"];
}
