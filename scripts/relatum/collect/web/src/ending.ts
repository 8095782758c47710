/** The debriefing, which lets a participant leave only once everything is saved. */

import { byId, element } from "./dom";
import { pause, type Session } from "./session";

const BEFORE_OFFERING_A_FILE = 15_000;
const ATTEMPTS = 5; // to tell JATOS that a list is complete

export function unsentAsFile(session: Session): HTMLElement {
  const { start, unsent } = session.state;
  const file = new Blob([JSON.stringify([start, ...unsent])], { type: "application/json" });
  const download = `responses-${session.state.run}.json`;
  const link = element("a", { href: URL.createObjectURL(file), download }, "save them as a file");
  return element(
    "p",
    {},
    "If this does not change, please ",
    link,
    " and send it to the researcher.",
  );
}

export async function ending(
  session: Session,
  wasOver: boolean,
  isPreview: boolean,
): Promise<void> {
  const status = element("div", { className: "saving", role: "status" });
  status.append(element("p", {}, "Saving your answers. Please keep this page open."));
  const card = element("div", { className: "card", innerHTML: STUDY.texts.debriefing });
  if (wasOver) card.prepend(element("p", { className: "note" }, "You have already taken part."));
  card.append(status);
  byId("display").replaceChildren(card);

  session.onRefusal = () => {}; // which this screen tells of itself
  const offer = setTimeout(() => status.append(unsentAsFile(session)), BEFORE_OFFERING_A_FILE);
  try {
    await session.flush();
  } catch (refusal) {
    const text = `Your last answers could not be saved. ${(refusal as Error).message}`;
    status.replaceChildren(element("p", {}, text), unsentAsFile(session));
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

  const isPaid = !isPreview && !state.start?.simulated;
  const completion = isPaid ? (state.completion ?? SAVER.completion ?? null) : null;
  const said = isPreview ? "This was a preview, so nothing was saved." : "Your answers are saved.";
  status.replaceChildren(element("p", { id: "saved" }, said));
  if (!completion && !saver.leave) {
    status.append(element("p", {}, "You can close this page."));
    return;
  }
  const finish = element("button", { id: "finish", className: "jspsych-btn" }, "Finish");
  finish.onclick = () =>
    saver.leave ? saver.leave(completion) : location.assign(completion ?? "");
  status.append(finish);
}
