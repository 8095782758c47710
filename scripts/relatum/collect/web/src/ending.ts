/** The debriefing, which lets a participant leave only once everything is saved. */

import { byId, element, paragraph } from "./dom";
import type { Refusal } from "./savers/saver";
import { pause, type Session, type State } from "./session";
import { text } from "./texts";

const BEFORE_OFFERING_A_FILE = 15_000;
const ATTEMPTS = 5; // to tell JATOS that a list is complete

export function unsentAsFile(session: Session): HTMLElement {
  const { start, unsent } = session.state;
  const file = new Blob([JSON.stringify([start, ...unsent])], { type: "application/json" });
  const download = `responses-${session.state.run}.json`;
  const link = element("a", { href: URL.createObjectURL(file), download }, text("rescue_link"));
  return element("p", {}, text("rescue"), " ", link);
}

/** Someone whose link lacked the id that the address needs gets their id in the study as a code. */
function rewardOf(state: State): [address: string | null, code: string | null] {
  const address = state.completion ?? SAVER.completion ?? "";
  const code = state.code ?? SAVER.code ?? /[?&]cc=(\w+)/.exec(address)?.[1] ?? null;
  const id = state.start?.recruitment.participant ?? state.start?.recruitment.PROLIFIC_PID;
  if (!id && address.includes("{participant}")) return [null, code ?? `p-${state.run}`];
  return [address.replace(/\{participant\}/g, encodeURIComponent(id ?? "")) || null, code];
}

export async function ending(
  session: Session,
  wasOver: boolean,
  isPreview: boolean,
): Promise<void> {
  const status = element("div", { className: "saving", role: "status" }, paragraph(text("saving")));
  const card = element("div", { className: "card", innerHTML: STUDY.texts.debriefing });
  if (wasOver) card.prepend(element("p", { className: "note" }, text("already_done")));
  card.append(status);
  byId("display").replaceChildren(card);

  session.onRefusal = () => {}; // which this screen tells of itself
  const offerFile = () => session.state.unsent.length && status.append(unsentAsFile(session));
  const offer = setTimeout(offerFile, BEFORE_OFFERING_A_FILE);
  try {
    await session.finish();
  } catch (refusal) {
    if ((refusal as Refusal).reason === "withdrawn") session.forget();
    const lines = [text("not_saved_title"), (refusal as Error).message].map(paragraph);
    status.replaceChildren(...lines);
    offerFile();
    return;
  } finally {
    clearTimeout(offer);
  }
  const { saver, state } = session;
  for (let attempt = 0; attempt < ATTEMPTS && state.start; attempt++) {
    try {
      await saver.progress?.(state.start, true);
      break;
    } catch {
      await pause(1000 * Math.random());
    }
  }

  const [address, code] = isPreview || state.start?.simulated ? [null, null] : rewardOf(state);
  status.replaceChildren(element("p", { id: "saved" }, text(isPreview ? "preview_over" : "saved")));
  if (code) status.append(element("p", { id: "code" }, text("code", { code })));
  if (!address && !saver.leave) {
    status.append(paragraph(text("close")));
    return;
  }
  const finish = element("button", { id: "finish", className: "jspsych-btn" }, text("finish"));
  finish.onclick = () => (saver.leave ? saver.leave(address) : location.assign(address ?? ""));
  status.append(finish);
}
