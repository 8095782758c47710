/** JATOS. Its batch session, which every participant can read, holds only the claims on lists. */

import type { Start } from "../records";
import { Refusal, type Saver } from "./saver";

interface Claim {
  list: number;
  seen: number; // ms since 1970
  complete: boolean;
}

declare global {
  const jatos: {
    onLoad(then: () => void): void;
    urlQueryParameters: Record<string, string>;
    studyCode: string; // of the link
    workerId: string; // new with each opening of a General Multiple link
    studyResultId: string;
    isConnected?(): boolean; // by the WebSocket that the batch session needs
    appendResultData(data: string): PromiseLike<unknown>;
    batchSession: {
      getAll(): Record<string, Claim>;
      set(name: string, value: Claim): PromiseLike<unknown>;
    };
    endStudy(): void;
    endStudyAndRedirect(address: string): void;
  };
}

// jatos.js rejects with a sentence, such as "POST to … failed: 413, Payload Too Large".
const FINAL = /failed: (400|403|413)\b|study run is invalid/;
const pool = (start: Start) => (start.simulated ? "simulated_" : "person_");

/** As `next_list` in `admission.py`. */
function nextList(held: number[]): number {
  const { cells } = STUDY;
  const inCell = new Array(cells).fill(0);
  const onList = new Array(STUDY.lists.length).fill(0);
  for (const list of held) {
    inCell[list % cells] += 1;
    onList[list] += 1;
  }
  const lists = [...STUDY.lists.keys()];
  lists.sort((a, b) => inCell[a % cells] - inCell[b % cells] || onList[a] - onList[b] || a - b);
  return lists[0] ?? 0;
}

/** Returns whether there is a batch session. JATOS also rejects a change to one that has changed
 * meanwhile, which is thrown, to be tried again. */
async function hold(start: Start, list: number, complete: boolean): Promise<boolean> {
  try {
    await jatos.batchSession.set(pool(start) + start.run, { list, seen: Date.now(), complete });
    return true;
  } catch (error) {
    if (jatos.isConnected?.()) throw error;
    return false;
  }
}

export const jatosSaver: Saver = {
  everyTrial: true,
  arrive: async () => null,
  /** With no batch session, the lists go round with JATOS's count of runs. */
  async claim(start) {
    const claims = jatos.batchSession.getAll();
    const since = Date.now() - 60_000 * STUDY.idleMinutes;
    const held = Object.entries(claims)
      .filter(([name, it]) => name.startsWith(pool(start)) && (it.complete || it.seen > since))
      .map(([, claim]) => claim.list);
    const list = claims[pool(start) + start.run]?.list ?? nextList(held);
    if (await hold(start, list, false)) return list;
    return (Number(jatos.studyResultId) || 0) % STUDY.lists.length;
  },
  async save(records) {
    try {
      await jatos.appendResultData(records.map((it) => `${JSON.stringify(it)}\n`).join(""));
    } catch (error) {
      const final = FINAL.exec(String(error));
      throw final ? new Refusal("closed", `JATOS: ${final[1] ?? final[0]}`) : error;
    }
    return null;
  },
  progress: (start, isComplete) => hold(start, start.list, isComplete),
  leave: (completion) => (completion ? jatos.endStudyAndRedirect(completion) : jatos.endStudy()),
};
