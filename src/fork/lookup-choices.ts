import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import PQueue from 'p-queue';
import { z } from 'zod';
import { messageOf, systemCodeOf, UserError } from '../model/errors.ts';
import { replaceFile } from '../util/private-files.ts';

const FILE_NAME = '.lookups.json';

const choice = z.object({ agentId: z.string(), tool: z.string(), allowed: z.boolean() });

/** Whether the forks of an agent may always call a tool for a look-up, or never. `tool` is a name or a pattern. */
export type LookupChoice = z.infer<typeof choice>;

/** Remembers what the user said, so that they are asked once. */
export class LookupChoices {
  readonly #path: string;
  readonly #writes = new PQueue({ concurrency: 1 });

  constructor(storeDir: string) {
    this.#path = join(storeDir, FILE_NAME);
  }

  async all(): Promise<LookupChoice[]> {
    try {
      return z.array(choice).parse(JSON.parse(await readFile(this.#path, 'utf8')));
    } catch (error) {
      if (systemCodeOf(error) === 'ENOENT') return [];
      const problem = `${FILE_NAME} in the store's folder cannot be read. Correct or delete it.`;
      throw new UserError('UNAVAILABLE', `${problem} ${messageOf(error)}`);
    }
  }

  async of(agentId: string | undefined): Promise<LookupChoice[]> {
    return (await this.all()).filter((each) => each.agentId === agentId);
  }

  /** With no `allowed`, the tools' choices are forgotten. */
  set(agentId: string, tools: readonly string[], allowed: boolean | undefined): Promise<void> {
    return this.#writes.add(async () => {
      const others = (await this.all()).filter((each) => each.agentId !== agentId || !tools.includes(each.tool));
      const added = allowed === undefined ? [] : [...new Set(tools)].map((tool) => ({ agentId, tool, allowed }));
      replaceFile(this.#path, `${JSON.stringify([...others, ...added], null, 2)}\n`);
    });
  }
}
