/** One participant's records: kept in the browser at once, and sent until they are acknowledged. */

import type { Ended, Fields, Saved, Shown, Start } from "./records";
import { type Known, Refusal, type Reward, type Saver } from "./savers/saver";

const MOST_AT_ONCE = 40;
const LONGEST_PAUSE = 8000;
const BRIEFLY = 5000;

export interface State extends Reward {
  run: string;
  key: string; // proves to our server that this browser owns the run
  start: Start | null;
  done: number; // trials that have been shown
  unsent: Saved[];
  answered?: boolean; // the questions at the end
  link?: string; // on JATOS, the link's code and the worker that last had this run
  worker?: string;
  tab: string;
}

function randomHex(bytes: number): string {
  const values = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(values, (value) => value.toString(16).padStart(2, "0")).join("");
}

export function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

export function never(): Promise<never> {
  return new Promise(() => {});
}

export class Session {
  state: State;
  onOffline: (isOffline: boolean) => void = () => {};
  onRefusal: (refusal: Refusal) => void = () => {};
  onOtherTab: () => void = () => {};
  private sending: Promise<void> | null = null;
  private isReplaced = false;
  private confirmed = 0; // trials that the saver last said it has

  /** With no `place` in the browser's storage, nothing outlives the page. */
  constructor(
    readonly saver: Saver,
    private readonly place: string | null,
    visit: Pick<State, "link" | "worker">,
  ) {
    const stored = place && localStorage.getItem(place);
    const fresh = { run: randomHex(6), key: randomHex(16), start: null, done: 0, unsent: [] };
    this.state = { ...(stored ? JSON.parse(stored) : fresh), ...visit, tab: randomHex(4) };
    if (stored) this.store();
    addEventListener("storage", (event) => {
      if (event.key === place && event.newValue && !this.isReplaced) {
        this.isReplaced = true;
        this.onOtherTab();
      }
    });
    addEventListener("beforeunload", (event) => {
      if (this.state.unsent.length && !this.isReplaced) event.preventDefault(); // which asks
    });
  }

  private store(): void {
    if (this.place && !this.isReplaced)
      localStorage.setItem(this.place, JSON.stringify(this.state));
  }

  /** Try until the network allows it. A refusal is final. A replaced tab never gets an answer. */
  private async insist<T>(request: () => Promise<T>): Promise<T> {
    for (let wait = 500; !this.isReplaced; wait = Math.min(2 * wait, LONGEST_PAUSE)) {
      try {
        const answer = await request();
        this.onOffline(false);
        if (!this.isReplaced) return answer;
      } catch (error) {
        this.onOffline(!(error instanceof Refusal));
        if (error instanceof Refusal) throw error;
        await pause(wait * (0.5 + Math.random()));
      }
    }
    return never();
  }

  /** The saver may hand back a run that this browser does not know, or that has come further in
   * another. Someone who has begun here waits for it only briefly. */
  async arrive(fresh: Fields<Start>): Promise<void> {
    const ask = () => this.saver.arrive(this.stamped(fresh), this.state.key);
    const ifRefused = (error: unknown) => (error instanceof Refusal ? Promise.reject(error) : null);
    const known = this.state.start
      ? await Promise.race([ask().catch(ifRefused), pause(BRIEFLY)])
      : await this.insist(ask);
    if (!known) return;
    Object.assign(this.state, { run: known.run, done: Math.max(known.done, this.state.done) });
    this.state.start ??= this.stamped({ ...fresh, list: known.list, began: known.began });
    this.hear(known);
  }

  private hear(known: Known | null): void {
    this.confirmed = known?.done ?? 0;
    Object.assign(this.state, { completion: known?.completion, code: known?.code });
    this.state.answered ||= known?.answered;
    this.store();
  }

  /** Take the run out of this browser, as the researcher has taken it out of the data. */
  forget(): void {
    this.isReplaced = true;
    this.state.unsent.length = 0;
    if (this.place) localStorage.removeItem(this.place);
  }

  /** The first record is saved before anything is shown, since DataPipe hands out lists even when
   * it takes no data. */
  async begin(fields: Fields<Start>): Promise<void> {
    this.store(); // so that a claim whose answer was lost is made again as the same run
    const start = this.stamped(fields);
    start.list = await this.insist(() => this.saver.claim(start, this.state.key));
    this.state.start = start;
    this.state.unsent.push(start);
    this.store();
    await this.flush();
  }

  private stamped<T extends object>(fields: T): T & { relatum: 1; run: string } {
    return { ...fields, relatum: 1, run: this.state.run };
  }

  record(fields: Omit<Fields<Shown>, "elapsed"> | Fields<Ended>): void {
    if (fields.trial_type === "shown") {
      this.state.done = fields.trial;
      const elapsed = Math.max(0, Date.now() - (this.state.start?.began ?? 0));
      this.add(this.stamped({ ...fields, elapsed }));
    } else {
      this.add(this.stamped(fields));
    }
  }

  answer(answers: Record<string, string>): void {
    this.state.answered = true;
    this.add(this.stamped({ trial_type: "answers", trial: 0, answers } as const));
  }

  private add(record: Saved): void {
    if (this.isReplaced) return;
    this.state.unsent.push(record);
    this.store();
    if (this.saver.everyTrial) this.sendSoon();
  }

  sendSoon(): void {
    this.flush().catch((refusal) => this.onRefusal(refusal));
  }

  /** Resolves when all that there is has been acknowledged. */
  async flush(): Promise<void> {
    while (this.state.unsent.length) {
      this.sending ??= this.send().finally(() => {
        this.sending = null;
      });
      await this.sending;
    }
  }

  /** Resolves when every trial is saved. A server may have lost some that it once acknowledged. */
  async finish(): Promise<void> {
    await this.flush();
    const { start, key, done, run } = this.state;
    if (!start || !this.saver.knowsRuns || this.confirmed >= done) return;
    this.hear(await this.insist(() => this.saver.arrive(start, key)));
    if (this.confirmed < done) throw new Refusal("lost", `p-${run}`);
  }

  private async send(): Promise<void> {
    const { unsent, key } = this.state;
    const count = await this.insist(async () => {
      const records = unsent.slice(0, this.saver.everyTrial ? MOST_AT_ONCE : undefined);
      this.hear(await this.saver.save(records, key));
      return records.length;
    });
    unsent.splice(0, count);
    this.store();
  }
}
