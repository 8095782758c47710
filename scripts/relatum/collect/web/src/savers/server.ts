/** `relatum serve`. */

import { type Known, post, Refusal, type Saver } from "./saver";

async function ask<T>(path: string, body: unknown): Promise<T> {
  const response = await post(`api/${path}`, body);
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.message);
  return answer;
}

export const server: Saver = {
  everyTrial: true,
  arrive: (start, key) => ask<Known | null>("arrive", { start, key }),
  claim: async (start, key) => (await ask<Known>("claim", { start, key })).list,
  save: async (records, key) => (await ask<Known>("save", { records, key })).completion,
};
