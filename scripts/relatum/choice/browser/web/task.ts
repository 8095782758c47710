/** A choice task from a table, as the shell asks for it. */

import "./style.css";
import { at, type Step, type Task } from "../study";
import { text } from "../texts";
import { TASK, type Timings, type Trial, trialsOf } from "./lists";
import { keyName } from "./scene";
import { timeline } from "./trial";

/** The shell shows it where the block or the kind changes. A lone trial of its kind gets none. */
function notice(trial: Trial, i: number, trials: Trial[]): Pick<Step, "notice"> {
  const [before, after, last] = [trials[i - 1], trials[i + 1], at(trials, trials.length - 1)];
  if (before?.part === trial.part && (after?.kind !== trial.kind || after.part !== trial.part)) {
    return {};
  }
  const keys = TASK.protocol.keys?.slice(0, trial.options.length).map(keyName).join(", ");
  const words = [text(`before_${trial.kind}`), ...(keys ? [text("before_keys", { keys })] : [])];
  return { notice: [text("part", { part: trial.part, parts: last.part }), words.join(" ")] };
}

export const task: Task = {
  images(list) {
    const shown = trialsOf(list).flatMap(({ item, target, options }) => {
      const numbers = target === null ? options : [target, ...options];
      return [item, ...numbers.map((number) => at(TASK.options, number))];
    });
    return [...new Set(shown.flatMap((it) => (it && "picture" in it ? [it.picture] : [])))];
  },
  introduction: () => [],
  steps: (list, timings, session) =>
    trialsOf(list).map((trial, i, trials) => ({
      trial: timeline(trial, timings as Timings, session),
      block: trial.part,
      kind: trial.kind,
      ...notice(trial, i, trials),
    })),
};
