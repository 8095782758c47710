/** Who has come, and which of the runs that this browser keeps is theirs. */

import type { Recruitment } from "./records";
import type { State } from "./session";

export type Query = Record<string, string>;

const RECRUITMENT = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID", "participant"] as const;
const UNFILLED = /^(\{\{|%\w+%$)/; // such as Prolific's {{%PROLIFIC_PID%}} or SONA's %SURVEY_CODE%

export function recruitmentIn(query: Query): Recruitment {
  const given = RECRUITMENT.map((name) => [name, query[name]?.trim().slice(0, 100)]);
  return Object.fromEntries(given.filter(([, value]) => value && !UNFILLED.test(value)));
}

export function visit(): Pick<State, "link" | "worker"> {
  return SAVER.kind === "jatos" ? { link: jatos.studyCode, worker: jatos.workerId } : {};
}

/** The key of their run in the browser's storage. An id in the link settles it. With none, the
 * last run by this link is theirs if it came from Prolific, whose members use their own devices.
 * Any other may be someone else's at a shared computer, so they are asked. */
export async function placeOf(
  recruitment: Recruitment,
  isSamePerson: () => Promise<boolean>,
): Promise<string> {
  const study = `relatum ${SAVER.store ?? STUDY.name} ${STUDY.id} `;
  const id = recruitment.PROLIFIC_PID ?? recruitment.participant;
  if (id) return study + id.toLowerCase();
  const { link, worker } = visit();
  const own = worker ? `${study}worker ${worker}` : study;
  const [last] = Object.keys(localStorage)
    .filter((place) => place.startsWith(study))
    .map((place) => ({ place, ...(JSON.parse(localStorage[place]) as State) }))
    .filter((run) => run.start && (run.link ?? link) === link)
    .sort((a, b) => Number(b.start?.began) - Number(a.start?.began));
  if (!last || localStorage.getItem(own)) return own;
  const isKnown = last.start?.recruitment.PROLIFIC_PID || (worker && last.worker === worker);
  return isKnown || (await isSamePerson()) ? last.place : own;
}
