/** DataPipe makes a file of each request, so it gets one for each block. */

import type { Saved } from "../records";
import { at } from "../study";
import { post, Refusal, type Saver } from "./saver";

// It answers 400 to nearly everything. These are the troubles that may pass.
const PASSING = /UPLOAD_E|UNKNOWN_ERROR|TOKEN_RESOLUTION_ERROR|DATA_PERSIST_ERROR|^METADATA_ERROR/;

type Condition = { condition?: number };

export function dataPipe(api: string, experimentID: string): Saver {
  async function ask(path: string, request: object): Promise<Condition> {
    const answer = await post<Condition>(`${api}/${path}/`, { experimentID, ...request });
    const error = answer.body.error ?? String(answer.status);
    if (answer.ok || /FILE_EXISTS/.test(error)) return answer.body;
    throw PASSING.test(error) ? new Error(error) : new Refusal("closed", `DataPipe: ${error}`);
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
