/** `relatum serve`. */

import { type Known, post, Refusal, type Saver } from "./saver";

async function ask<T>(path: string, request: unknown): Promise<T> {
  const { ok, status, body } = await post<T>(`api/${path}`, request);
  if (!ok) throw new Refusal(body.reason ?? "closed", `${status} ${body.reason ?? ""}`.trim());
  return body;
}

export const server: Saver = {
  everyTrial: true,
  knowsRuns: true,
  arrive: (start, key) => ask<Known | null>("arrive", { start, key }),
  claim: async (start, key) => (await ask<Known>("claim", { start, key })).list,
  save: (records, key) => ask<Known>("save", { records, key }),
};
