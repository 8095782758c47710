import type { Saved, Start } from "../records";
import { text } from "../texts";

/** An answer that trying again will not change. Its `reason` chooses the text `refused_REASON`. */
export class Refusal extends Error {
  constructor(
    readonly reason: string,
    detail = "",
  ) {
    const name = `refused_${reason}`;
    super(text(name in STUDY.texts.short ? name : "refused_closed", { detail }));
  }
}

/** What someone gets for finishing. */
export interface Reward {
  completion?: string | null;
  code?: string | null;
}

export interface Known extends Reward {
  run: string;
  list: number;
  began: number;
  done: number;
  answered?: boolean;
}

/** Each method may be called again with the same arguments, and that is harmless. */
export interface Saver {
  everyTrial: boolean; // or only between blocks
  knowsRuns?: boolean; // so that its word counts on whether all was saved
  arrive(start: Start, key: string): Promise<Known | null>;
  claim(start: Start, key: string): Promise<number>;
  save(records: Saved[], key: string): Promise<Known | null>;
  /** Called between blocks, and at the end. */
  progress?(start: Start, isComplete: boolean): Promise<unknown>;
  leave?(completion: string | null): void;
}

const PATIENCE = 20_000;

export interface Answer<T> {
  ok: boolean;
  status: number;
  body: T & { reason?: string; error?: string };
}

/** It throws where trying again may help. */
export async function post<T>(address: string, body: unknown): Promise<Answer<T>> {
  const patience = new AbortController();
  setTimeout(() => patience.abort(), PATIENCE);
  const response = await fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: patience.signal,
  });
  if (response.status >= 500 || [404, 408, 429].includes(response.status)) {
    throw new Error(`The server answered ${response.status}.`);
  }
  const { ok, status } = response; // a proxy's refusal is not JSON
  return { ok, status, body: await (ok ? response.json() : response.json().catch(() => ({}))) };
}

export function nowhere(list: number): Saver {
  return {
    everyTrial: true,
    arrive: async () => null,
    claim: async () => list,
    save: async () => null,
  };
}
