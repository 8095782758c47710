/** The study from arrival to debriefing. `?preview` and `?simulate` in its address try it out. */

import "./style.css";
import { initJsPsych, type JsPsych } from "jspsych";
import { byId, element, message } from "./dom";
import { ending, unsentAsFile } from "./ending";
import type { Fields, Recruitment, Start } from "./records";
import { dataPipe } from "./savers/datapipe";
import { jatosSaver } from "./savers/jatos";
import { nowhere, Refusal, type Saver } from "./savers/saver";
import { server } from "./savers/server";
import * as screens from "./screens";
import { never, Session } from "./session";
import type { Step } from "./study";
import { task } from "./task/task";

const RECRUITMENT = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID", "participant"] as const;
const PREVIEW_SPEED = 5;

type Query = Record<string, string>;
type Timeline = Parameters<JsPsych["simulate"]>[0];

let running: JsPsych | null = null;
let hasHalted = false;

/** A trial that is under way keeps its display, so that is replaced by a new one. */
function halt(title: string, text: string, ...more: Node[]): void {
  hasHalted = true;
  running?.pauseExperiment();
  byId("display").replaceWith(element("main", { id: "display" }));
  message(title, text, ...more);
}

async function run(timeline: object[], simulation?: "data-only" | "visual"): Promise<void> {
  if (hasHalted) await never();
  byId("display").replaceChildren();
  running = initJsPsych({ display_element: "display" });
  const given = timeline as Timeline;
  await (simulation ? running.simulate(given, simulation) : running.run(given));
  if (hasHalted) await never();
}

function chooseSaver(query: Query): Saver {
  if ("preview" in query)
    return nowhere(Math.max(0, (Number(query.preview) || 1) - 1) % STUDY.lists.length);
  if (SAVER.kind === "datapipe") return dataPipe(SAVER.api, SAVER.experiment);
  if (SAVER.kind === "none") {
    throw new Refusal("This copy has nowhere to save. Add ?preview to its address to try it.");
  }
  return SAVER.kind === "jatos" ? jatosSaver : server;
}

/** An id that a recruiting service has not filled in, such as {{%PROLIFIC_PID%}}, is none. */
function recruitmentIn(query: Query): Recruitment {
  const given = RECRUITMENT.map((name) => [name, query[name]?.trim().slice(0, 100)]);
  return Object.fromEntries(given.filter(([, value]) => value && !value.startsWith("{{")));
}

/** Returns whether they agreed. */
async function enrol(session: Session, start: Fields<Start>): Promise<boolean> {
  let agrees: boolean | null = null;
  const about = screens.aboutYou((age, gender) => Object.assign(start, { age, gender }));
  await run([
    screens.sizeCheck,
    screens.consent((answer) => {
      agrees = answer;
    }),
    { timeline: [about], conditional_function: () => agrees },
  ]);
  if (agrees === false) message("Thank you", "You have not taken part, and nothing was recorded.");
  if (!agrees) return false;
  message("One moment", "The study is starting.");
  await session.begin({ ...start, began: Date.now(), window: [innerWidth, innerHeight] });
  return true;
}

/** The trials that are still to come, each run of one kind with its notice. */
function remaining(session: Session, start: Start, steps: Step[], withNotices: boolean): object[] {
  const { done } = session.state;
  const progress = byId("progress") as HTMLProgressElement;
  const checkpoint = () => {
    session.sendSoon();
    session.saver.progress?.(start, false).catch(() => {});
  };
  return steps.slice(done).flatMap((step, i) => {
    const before = steps[done + i - 1];
    const isNewBlock = !i || before?.block !== step.block;
    const one = {
      ...step.trial,
      on_start: () => Object.assign(progress, { hidden: false, value: (done + i) / steps.length }),
    };
    if (!withNotices || !(isNewBlock || before?.kind !== step.kind)) return [one];
    return [screens.notice(...step.notice, isNewBlock ? checkpoint : undefined), one];
  });
}

async function study(query: Query): Promise<void> {
  const [isPreview, isSimulation] = ["preview" in query, "simulate" in query];
  const recruitment = isSimulation ? {} : recruitmentIn(query);
  const who = recruitment.PROLIFIC_PID ?? recruitment.participant ?? "";
  const own = `relatum ${SAVER.store ?? STUDY.name} ${STUDY.id} ${who.toLowerCase()}`;
  const place = isPreview || isSimulation ? null : own;
  const session = new Session(chooseSaver(query), place);
  const banner = byId("banner");
  banner.textContent = isPreview
    ? "Preview: timings are shortened, and nothing is saved."
    : isSimulation
      ? "A simulated participant."
      : "";
  session.onOffline = (isOffline) => {
    byId("offline").hidden = !isOffline;
  };
  session.onRefusal = ({ message: why }) =>
    halt("Your answers cannot be saved", why, unsentAsFile(session));
  session.onOtherTab = () =>
    halt("Open elsewhere", "The study has been opened in another tab. Please carry on there.");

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
  if (isSimulation) await session.begin(fresh);
  else if (!isBack && !(await enrol(session, fresh))) return;

  const { start, done } = session.state;
  if (!start) return;
  const usual = Object.entries(STUDY.protocol.timings);
  const scaled = usual.map(([name, ms]) => [name, isPreview ? ms / PREVIEW_SPEED : ms]);
  const timings = Object.fromEntries(scaled);
  const steps = task.steps(start.list, timings, session);
  const wasOver = done >= steps.length;
  if (isSimulation) {
    await run(
      remaining(session, start, steps, false),
      query.simulate === "visual" ? "visual" : "data-only",
    );
  } else if (!wasOver) {
    const back = [
      screens.sizeCheck,
      screens.notice("Welcome back", "You will carry on where you left off."),
    ];
    const briefing = done ? [] : [screens.briefing(), ...task.introduction(timings)];
    await run([
      ...(isBack ? back : []),
      screens.images(task.images(start.list)),
      ...briefing,
      ...remaining(session, start, steps, true),
    ]);
    if (session.state.done < steps.length) return; // the window was too small
  }
  byId("progress").hidden = true;
  await ending(session, wasOver, isPreview);
}

function begin(query: Query): void {
  study(query).catch((error: Error) => {
    if (error instanceof Refusal) return halt("Sorry", error.message);
    console.error(error);
    halt(
      "Something went wrong",
      `Please allow this site to store data, and reload. (${error.message})`,
    );
  });
}

if (SAVER.kind === "jatos") jatos.onLoad(() => begin(jatos.urlQueryParameters));
else begin(Object.fromEntries(new URLSearchParams(location.search)));
