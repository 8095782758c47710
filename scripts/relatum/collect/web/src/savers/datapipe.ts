/** DataPipe makes a file of each request, so it gets one for each block. */

import type { Saved } from "../records";
import { at } from "../study";
import { post, Refusal, type Saver } from "./saver";

const FINAL = /NOT_ACTIVE|NOT_FOUND|LIMIT_REACHED|INVALID_DATA|MISSING_PARAMETER/;

export function dataPipe(api: string, experimentID: string): Saver {
  async function ask(path: string, body: object): Promise<{ condition?: number }> {
    const response = await post(`${api}/${path}/`, { experimentID, ...body });
    const answer = await response.json();
    if (response.ok || /FILE_EXISTS/.test(answer.error)) return answer;
    throw new (FINAL.test(answer.error) ? Refusal : Error)(answer.message);
  }

  const name = (record: Saved) => `${record.trial}${record.trial_type}`;
  return {
    everyTrial: false,
    arrive: async () => null,
    claim: async () => ((await ask("condition", {})).condition ?? 0) % STUDY.lists.length,
    async save(records) {
      const [first, last] = [at(records, 0), at(records, records.length - 1)];
      const filename = `${first.run}_${name(first)}_${name(last)}.json`;
      await ask("data", { filename, data: JSON.stringify(records) });
      return null;
    },
  };
}
