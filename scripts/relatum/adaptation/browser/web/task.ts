/** The order task, as the shell asks for it. */

import "./style.css";
import buttonResponse from "@jspsych/plugin-html-button-response";
import { byId, element } from "../dom";
import { card } from "../screens";
import type { Task } from "../study";
import { html, text } from "../texts";
import { load, type Question } from "./lists";
import { type Context, PairTrial } from "./pair-trial";
import { draw, frame } from "./pictures";

const ANSWERS: Record<Question, string[]> = {
  watch: [],
  order: ["right", "reversed"],
  which: ["top", "bottom"],
  trend: ["rises", "falls"],
};

/** Shows which of two pictures has more of the invented property, or which has less. */
function example(lookingTime: number) {
  const { example: pair, more_is, wording } = ORDER_LIST;
  const values = { property: text("property") };
  const isSecondHigh = pair[1] > pair[0] || pair[3] > pair[2] || pair[5] > pair[4];
  const marksHigh = (more_is === "high") === (wording === "more");
  return {
    type: buttonResponse,
    stimulus: card(`<div class="example"><div><h1>${html("example_title", values)}</h1>
      <p>${html(`example_${wording}`, values)}</p></div><div id="example"></div></div>`),
    choices: [html("continue")],
    enable_button_after: lookingTime,
    on_load() {
      const frames = [frame(), frame()];
      draw(frames, pair);
      const figures = frames.map((each) => element("figure", {}, each));
      const mark = element("figcaption", {}, text(`mark_${wording}`, values));
      figures[Number(isSecondHigh === marksHigh)]?.append(mark);
      byId("example").append(...figures);
    },
  };
}

export const task: Task = {
  least: [720, 540],
  load,
  images: () => [],
  introduction: (timings) => [example(2 * (timings.pair ?? 0))],
  steps(list, timings, session) {
    let [block, trends] = [0, list];
    return ORDER_LIST.trials.map(([question, own, ...pair], i) => {
      block = own ?? block;
      const values = { block, property: text("property") };
      const kind = own === null ? "probes" : question;
      const prompt = text(question === "which" ? `which_${ORDER_LIST.wording}` : question, values);
      // These two answers change places, so that pressing one button does not pass for an opinion.
      const isSwapped = question === "trend" && trends++ % 2 === 1;
      const answers = isSwapped ? [...ANSWERS[question]].reverse() : ANSWERS[question];
      const context: Context = {
        number: i + 1,
        list,
        question,
        prompt,
        pair,
        answers,
        timings,
        session,
      };
      return {
        trial: { type: PairTrial, context: () => context },
        block,
        kind,
        notice: [text(`${kind}_title`, values), text(`${kind}_text`, values)],
      };
    });
  },
};
