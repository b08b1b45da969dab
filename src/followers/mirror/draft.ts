import type { StoreReader } from '../../store/contracts/reader.ts';
import { labelOf } from '../../store/postgres/columns.ts';
import type { Sql } from '../../store/postgres/connection.ts';
import { Batch, missingContent } from '../../store/postgres/writing/batch.ts';
import { hashesNamedBy } from '../../store/writes.ts';
import type { Chains, Link } from './chains.ts';
import type { Stretch } from './changes.ts';
import type { FleetNames } from './fleet-names.ts';

/** As much of a batch as can be made without asking the fleet which content it lacks. */
export interface Draft {
  stretch: Stretch;
  batch: Batch;
  links: Map<string, Link>;
  /** Each value's hash, with a run that names it. */
  values: Map<string, string>;
}

export async function draftOf(stretch: Stretch, chains: Chains, names: FleetNames): Promise<Draft> {
  const batch = new Batch();
  const links = new Map<string, Link>();
  const values = new Map<string, string>();
  const counted = new Set<string>();
  for (const { runId, checkpoint } of stretch.changes) {
    const run = stretch.runs.get(runId);
    const context = checkpoint?.context;
    const named = hashesNamedBy({ runId, run, checkpoint });
    const id = names.id(runId);
    if (checkpoint) batch.addCheckpoint(names.checkpoint(checkpoint));
    else batch.touch(id);
    batch.use(id, named);
    for (const hash of named) if (hash !== context?.messages) values.set(hash, id);
    if (!context?.messages) continue;
    const added = await chains.newLinks(run?.sessionKey ?? runId, context);
    const base = added?.length === 0 ? context.messages : added?.[0]?.parent;
    if (base !== undefined) counted.add(base);
    for (const link of added ?? []) {
      links.set(link.hash, link);
      values.set(link.message, id);
    }
  }
  for (const hash of counted) if (!links.has(hash)) batch.needed.add(hash);
  return { stretch, batch, links, values };
}

/** Adds the content that the fleet does not have, and then the runs. */
export async function complete(draft: Draft, fleet: Sql, reader: StoreReader, names: FleetNames): Promise<Batch> {
  const { stretch, batch, links, values } = draft;
  const asked = [...links.keys(), ...values.keys()];
  const missing = await missingContent(fleet, asked.map(labelOf));
  for (const hash of asked) if (!missing.has(labelOf(hash))) batch.needed.add(hash);
  for (const { hash, parent, message } of links.values()) if (missing.has(hash)) batch.addLink(hash, parent, message);
  const wanted = [...values].filter(([hash]) => missing.has(hash));
  const jsons = await reader.contents(wanted.map(([hash]) => hash));
  for (const [at, [hash, runId]] of wanted.entries()) {
    // What this store has lost reads as lost in the fleet too.
    const json = jsons[at];
    if (json !== undefined) batch.addValue(runId, hash, json);
  }
  for (const run of stretch.runs.values()) batch.addRun(names.run(run));
  return batch;
}
