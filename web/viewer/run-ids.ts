import { type RunRowFragment, RunsByPrefixDocument } from '../generated/graphql.ts';
import { existing, request } from './api.ts';

export async function runsByPrefix(prefix: string, signal: AbortSignal): Promise<RunRowFragment[]> {
  const { nodesByPrefix } = await request(RunsByPrefixDocument, { prefix }, signal);
  return nodesByPrefix.filter((node) => node.__typename === 'DebugRun');
}

/** The id of the one run that has this id, or whose id starts with it. */
export async function wholeRunId(prefix: string, signal: AbortSignal): Promise<string> {
  const runs = await runsByPrefix(prefix, signal);
  if (runs.length > 1) throw new Error(`The ids of several runs start with "${prefix}". Give more of the id.`);
  return existing(runs[0] ?? null, prefix).id;
}
