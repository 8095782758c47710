/** The study from arrival to debriefing. `?preview` and `?simulate` in its address try it out. */

import "./style.css";
import { initJsPsych, type JsPsych } from "jspsych";
import { byId, element, message, paragraph } from "./dom";
import { ending, unsentAsFile } from "./ending";
import * as forms from "./forms";
import { dropEchoes, isCovered, requireSize, uncovered } from "./guards";
import { pressShortcut } from "./keys";
import type { Fields, Recruitment, Start } from "./records";
import { dataPipe } from "./savers/datapipe";
import { jatosSaver } from "./savers/jatos";
import { nowhere, Refusal, type Saver } from "./savers/saver";
import { server } from "./savers/server";
import * as screens from "./screens";
import { never, Session } from "./session";
import type { Step } from "./study";
import { task } from "./task/task";
import { text } from "./texts";
import { placeOf, type Query, recruitmentIn, visit } from "./visitor";

const PREVIEW_SPEED = 5;
const RELOAD_HELPS = ["changed", "elsewhere"];

type Timeline = Parameters<JsPsych["simulate"]>[0];

let running: JsPsych | null = null;
let hasHalted = false;
let endSizeWatch = () => {};

/** Leave the timeline's screens behind. */
function clear(screen: string): void {
  endSizeWatch();
  byId("progress").hidden = true;
  document.body.dataset.screen = screen;
  delete document.body.dataset.trial;
}

/** A trial that is under way keeps its display, so that is replaced by a new one. */
function halt(title: string, why: string, ...more: Node[]): void {
  hasHalted = true;
  running?.pauseExperiment();
  clear("halted");
  byId("display").replaceWith(element("main", { id: "display" }));
  message(text(title), why, ...more);
}

async function run(timeline: object[], simulation?: "data-only" | "visual"): Promise<void> {
  await uncovered();
  if (hasHalted) await never();
  byId("display").replaceChildren();
  running = initJsPsych({ display_element: "display" });
  const given = timeline as Timeline;
  await (simulation ? running.simulate(given, simulation) : running.run(given));
  running = null;
  if (hasHalted) await never();
}

/** Show a screen with two buttons. Returns whether the first was pressed. */
async function ask(screen: (onAnswer: (isFirst: boolean) => void) => object): Promise<boolean> {
  const answers: boolean[] = [];
  await run([screen((answer) => answers.push(answer))]);
  return answers[0] === true;
}

function chooseSaver(query: Query): Saver {
  if ("preview" in query)
    return nowhere(Math.max(0, (Number(query.preview) || 1) - 1) % STUDY.lists.length);
  if (SAVER.kind === "datapipe") return dataPipe(SAVER.api, SAVER.experiment);
  if (SAVER.kind === "none") throw new Refusal("nowhere");
  return SAVER.kind === "jatos" ? jatosSaver : server;
}

function howToLeave(recruitment: Recruitment): Node[] {
  return recruitment.PROLIFIC_PID ? [paragraph(text("return_submission"))] : [];
}

function refuse(refusal: Refusal, recruitment: Recruitment, session?: Session): void {
  if (refusal.reason === "withdrawn") session?.forget();
  const hasAnswers = session?.state.unsent.some((record) => record.trial_type !== "start");
  if (session && hasAnswers) {
    halt("not_saved_title", refusal.message, unsentAsFile(session));
  } else {
    const more = RELOAD_HELPS.includes(refusal.reason) ? [] : howToLeave(recruitment);
    halt("refused_title", refusal.message, ...more);
  }
}

function watchSize(recruitment: Recruitment): void {
  endSizeWatch = requireSize(task.least ?? [720, 520], ...howToLeave(recruitment));
}

async function enrol(session: Session, start: Fields<Start>): Promise<void> {
  watchSize(start.recruitment);
  if (!(await ask(screens.consent))) {
    // JATOS stores a link's parameters as soon as it is opened.
    const said = text(SAVER.kind === "jatos" ? "declined_jatos" : "declined");
    return halt("declined_title", said, ...howToLeave(start.recruitment));
  }
  endSizeWatch(); // since a tablet's keyboard may take half of the window
  await run([forms.aboutYou((age, gender) => Object.assign(start, { age, gender }))]);
  message(text("starting_title"), text("starting"));
  await session.begin({ ...start, began: Date.now(), window: [innerWidth, innerHeight] });
}

/** The trials that are still to come, each run of one kind with its notice. */
function remaining(session: Session, start: Start, steps: Step[], withNotices: boolean): object[] {
  const { done } = session.state;
  return steps.slice(done).flatMap((step, i) => {
    const before = steps[done + i - 1];
    const isNewBlock = !i || before?.block !== step.block;
    const trial = screens.named("trial", [step.trial], () => {
      document.body.dataset.trial = String(done + i + 1);
      Object.assign(byId("progress"), { hidden: false, value: (done + i) / steps.length });
    });
    const isNew = withNotices && (isNewBlock || before?.kind !== step.kind);
    const timeline = isNew && step.notice ? [screens.notice(...step.notice), trial] : [trial];
    const checkpoint = () => {
      session.sendSoon();
      session.saver.progress?.(start, false).catch(() => {});
    };
    return withNotices && isNewBlock ? [{ timeline, on_timeline_start: checkpoint }] : timeline;
  });
}

async function takePart(session: Session, recruitment: Recruitment, query: Query): Promise<void> {
  const [isPreview, isSimulation] = ["preview" in query, "simulate" in query];
  const fresh: Fields<Start> = {
    trial_type: "start",
    trial: 0,
    study: STUDY.id,
    protocol: STUDY.protocol,
    texts: STUDY.texts.id,
    list: 0,
    began: Date.now(),
    simulated: isSimulation || navigator.webdriver === true,
    recruitment,
    age: null,
    gender: null,
    window: [innerWidth, innerHeight],
  };
  await session.arrive(fresh);
  session.sendSoon();
  const isBack = session.state.start !== null;
  if (!isBack) await (isSimulation ? session.begin(fresh) : enrol(session, fresh));

  const { start, done } = session.state;
  if (!start || hasHalted) return;
  try {
    await task.load?.(start.list);
  } catch {
    return halt("error_title", text("not_loaded"));
  }
  const usual = Object.entries(STUDY.protocol.timings);
  const scaled = usual.map(([name, ms]) => [name, isPreview ? ms / PREVIEW_SPEED : ms]);
  const timings = Object.fromEntries(scaled);
  const steps = task.steps(start.list, timings, session);
  if (isSimulation) {
    const mode = query.simulate === "visual" ? "visual" : "data-only";
    await run(remaining(session, start, steps, false), mode);
  } else if (done < steps.length) {
    watchSize(recruitment);
    const introduction = done ? [] : task.introduction(timings);
    await run([
      ...(isBack ? [screens.notice(text("resume_title"), text("resume"))] : []),
      screens.images(task.images(start.list)),
      ...(done || !STUDY.texts.instructions.length ? [] : [screens.briefing()]),
      ...introduction.map((screen) => screens.named("introduction", [screen])),
      ...remaining(session, start, steps, true),
    ]);
  }
  const isAsked = !isSimulation && STUDY.texts.questions.length > 0 && !session.state.answered;
  if (isAsked) {
    clear("questions");
    session.sendSoon();
    await run([forms.questions((answers) => session.answer(answers))]);
  }
  clear("ending");
  await ending(session, done >= steps.length && !isAsked, isPreview);
}

async function study(query: Query): Promise<void> {
  const trying = ["preview", "simulate"].find((mode) => mode in query);
  const recruitment = "simulate" in query ? {} : recruitmentIn(query);
  if (trying) byId("banner").textContent = text(trying === "preview" ? "preview" : "simulated");
  let session: Session | undefined;
  try {
    const saver = chooseSaver(query);
    const place = trying ? null : await placeOf(recruitment, () => ask(screens.samePerson));
    session = new Session(saver, place, visit());
    session.onOffline = (isOffline) => {
      const textContent = text(session?.state.start ? "offline" : "unreachable");
      Object.assign(byId("offline"), { hidden: !isOffline, textContent });
    };
    session.onRefusal = (refusal) => refuse(refusal, recruitment, session);
    session.onOtherTab = () => halt("other_tab_title", text("other_tab"));
    await takePart(session, recruitment, query);
  } catch (error) {
    if (error instanceof Refusal) return refuse(error, recruitment, session);
    console.error(error);
    halt("error_title", text("error", { detail: (error as Error).message }));
  }
}

dropEchoes();
addEventListener("keydown", pressShortcut);
addEventListener("cover", () => {
  if (isCovered()) running?.pauseExperiment();
  else if (!hasHalted) running?.resumeExperiment();
});
if (SAVER.kind === "jatos") jatos.onLoad(() => study(jatos.urlQueryParameters));
else study(Object.fromEntries(new URLSearchParams(location.search)));
