/** The jsPsych plugin for the three kinds of trial on the map. */

import { OwnTrial } from "../own-trial";
import type { Ended, Shown } from "../records";
import type { Session } from "../session";
import { at } from "../study";
import { text } from "../texts";
import { between, UNWATCHED, Watch } from "../watch";
import type { List, Timings, Trial } from "./lists";
import { Scene } from "./scene";

export interface Context {
  trial: Trial;
  list: List;
  timings: Timings;
  session: Session;
}

type Durations = Ended["durations"];

function clicked(...buttons: HTMLButtonElement[]): Promise<void> {
  return new Promise((resolve) => {
    for (const button of buttons) button.addEventListener("click", () => resolve());
  });
}

export class MapTrial extends OwnTrial<Context> {
  protected async play(task: Context, display: HTMLElement) {
    const scene = new Scene(task.list, task.trial.kind === "generalise");
    scene.root.dataset.trial = String(task.trial.number);
    scene.root.dataset.kind = task.trial.kind;
    display.replaceChildren(scene.root);
    const watch = new Watch();
    const durations = await (task.trial.kind === "observe"
      ? this.observe(task, scene, watch)
      : this.choose(task, scene, watch));
    task.session.record({
      trial_type: "ended",
      trial: task.trial.number,
      durations,
      ...watch.stop(),
    });
  }

  private async observe(task: Context, scene: Scene, watch: Watch): Promise<Durations> {
    const { trial, timings } = task;
    scene.say(text("observe_prompt"));
    const cue = await watch.show(() => scene.mark("cued", trial.home));
    const monster = await watch.show(() => scene.house(trial.item, trial.home), timings.cue);
    this.commit(task, { response: null, rt: null, others: [], clicks: watch.takeClicks() });
    const gap = await watch.show(() => {
      scene.house(null, trial.home);
      scene.mark("cued", null);
    }, timings.monster);
    const end = await watch.show(() => {}, timings.gap);
    return { cue: between(cue, monster), monster: between(monster, gap), gap: between(gap, end) };
  }

  private async choose(task: Context, scene: Scene, watch: Watch): Promise<Durations> {
    const { trial, list, timings } = task;
    const others = this.others(task);
    let response = -1;
    for (const [i, house] of scene.houses.entries()) {
      house.onclick = () => {
        response = i;
        scene.mark("chosen", i);
        scene.submit.disabled = false;
      };
    }
    scene.fillPen(trial.item, others);
    scene.say(text(`${trial.kind}_prompt`));
    scene.allow((house) => trial.kind === "choice" || house >= list.homes.length);
    scene.map.focus();
    await clicked(scene.submit);
    this.commit(task, { response, rt: watch.now(), others, clicks: watch.takeClicks() });
    if (trial.kind === "generalise") return {};

    const isRight = response === trial.home;
    for (const house of scene.houses) house.onclick = null;
    scene.submit.disabled = true;
    scene.allow(() => false);
    const start = await watch.show(() => {
      scene.house(trial.item, trial.home);
      if (isRight) return scene.say(text("correct"), "right");
      scene.say(text("incorrect"), "wrong");
      scene.mark("chosen", null);
      scene.mark("cued", trial.home);
      scene.allow((house) => house === trial.home);
      at(scene.houses, trial.home).focus();
    });
    if (!isRight) await clicked(at(scene.houses, trial.home));
    const end = await watch.show(() => {}, isRight ? timings.feedback : 0);
    return { feedback: between(start, end) };
  }

  private others({ trial, list }: Context): number[] {
    const rest = [...list.homes.keys()].filter((item) => item !== trial.item);
    return trial.kind === "choice" ? this.jsPsych.randomization.shuffle(rest) : [];
  }

  private commit(
    { trial, session }: Context,
    answer: Pick<Shown, "response" | "rt" | "others" | "clicks">,
  ): void {
    const { number, item, home } = trial;
    session.record({ trial_type: "shown", trial: number, item, home, ...answer });
  }

  /** A simulated participant knows a monster's home more often with each block, or guesses. */
  protected pretend(task: Context, display: HTMLElement | null): void {
    const { trial, list, timings } = task;
    const random = this.jsPsych.randomization;
    const guess =
      trial.kind === "generalise"
        ? list.homes.length + random.randomInt(0, 1)
        : random.randomInt(0, list.homes.length - 1);
    const choice = Math.random() < 1 - 0.6 ** trial.block ? trial.home : guess;
    const response = trial.kind === "observe" ? null : choice;
    const rt =
      response === null ? null : Math.round(random.sampleExGaussian(2000, 400, 1 / 600, true));
    if (!display) {
      this.commit(task, { response, rt, others: this.others(task), clicks: [] });
      task.session.record({ trial_type: "ended", trial: trial.number, ...UNWATCHED });
    } else if (rt !== null) {
      const press = (what: string, after: number) =>
        setTimeout(() => display.querySelector<HTMLElement>(what)?.click(), after);
      press(`[data-option="${response}"]`, rt / 2);
      press("#submit", rt);
      if (response !== trial.home) press(".cued", rt + timings.cue);
    }
  }
}
