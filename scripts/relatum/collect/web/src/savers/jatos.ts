/** JATOS. Its batch session, which every participant can read, holds only the claims on lists. */

import type { Start } from "../records";
import type { Saver } from "./saver";

interface Claim {
  list: number;
  seen: number; // ms since 1970
  complete: boolean;
}

declare global {
  const jatos: {
    onLoad(then: () => void): void;
    urlQueryParameters: Record<string, string>;
    appendResultData(data: string): PromiseLike<unknown>;
    batchSession: {
      getAll(): Record<string, Claim>;
      set(name: string, value: Claim): PromiseLike<unknown>;
    };
    endStudy(): void;
    endStudyAndRedirect(address: string): void;
  };
}

const CELLS = 4;
const pool = (start: Start) => (start.simulated ? "simulated_" : "person_");

/** As `next_list` in `balance.py`. */
function nextList(held: number[]): number {
  const inCell = new Array(CELLS).fill(0);
  const onList = new Array(STUDY.lists.length).fill(0);
  for (const list of held) {
    inCell[list % CELLS] += 1;
    onList[list] += 1;
  }
  const lists = [...STUDY.lists.keys()];
  lists.sort((a, b) => inCell[a % CELLS] - inCell[b % CELLS] || onList[a] - onList[b] || a - b);
  return lists[0] ?? 0;
}

async function hold(start: Start, list: number, complete: boolean): Promise<void> {
  await jatos.batchSession.set(pool(start) + start.run, { list, seen: Date.now(), complete });
}

export const jatosSaver: Saver = {
  everyTrial: true,
  arrive: async () => null,
  /** JATOS rejects a change to a batch session that has changed meanwhile, and it is tried again. */
  async claim(start) {
    const claims = jatos.batchSession.getAll();
    const since = Date.now() - 60_000 * STUDY.idleMinutes;
    const held = Object.entries(claims)
      .filter(([name, it]) => name.startsWith(pool(start)) && (it.complete || it.seen > since))
      .map(([, claim]) => claim.list);
    const list = claims[pool(start) + start.run]?.list ?? nextList(held);
    await hold(start, list, false);
    return list;
  },
  async save(records) {
    await jatos.appendResultData(records.map((record) => `${JSON.stringify(record)}\n`).join(""));
    return null;
  },
  progress: (start, isComplete) => hold(start, start.list, isComplete),
  leave: (completion) => (completion ? jatos.endStudyAndRedirect(completion) : jatos.endStudy()),
};
