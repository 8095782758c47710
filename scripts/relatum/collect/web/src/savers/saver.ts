import type { Saved, Start } from "../records";

/** An answer that trying again will not change. Its message is for the participant. */
export class Refusal extends Error {}

export interface Known {
  run: string;
  list: number;
  began: number;
  done: number;
  completion: string | null;
}

/** Each method may be called again with the same arguments, and that is harmless. */
export interface Saver {
  everyTrial: boolean; // or only between blocks
  arrive(start: Start, key: string): Promise<Known | null>;
  claim(start: Start, key: string): Promise<number>;
  /** May give the completion address. */
  save(records: Saved[], key: string): Promise<string | null>;
  /** Called between blocks, and at the end. */
  progress?(start: Start, isComplete: boolean): Promise<void>;
  leave?(completion: string | null): void;
}

const PATIENCE = 20_000;

export async function post(address: string, body: unknown): Promise<Response> {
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
  return response;
}

export function nowhere(list: number): Saver {
  return {
    everyTrial: true,
    arrive: async () => null,
    claim: async () => list,
    save: async () => null,
  };
}
