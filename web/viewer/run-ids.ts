import { withoutGateway } from '../../src/client/short-id.ts';
import { type RunRowFragment, RunsByPrefixDocument } from '../generated/graphql.ts';
import { existing, request } from './api.ts';

async function runsByPrefix(prefix: string, signal: AbortSignal): Promise<RunRowFragment[]> {
  const { nodesByPrefix } = await request(RunsByPrefixDocument, { prefix }, signal);
  const runs = nodesByPrefix.filter((node) => node.__typename === 'DebugRun');
  const [start, gateway] = withoutGateway(prefix);
  if (runs.length > 0 || !gateway) return runs;
  return (await runsByPrefix(start, signal)).filter(({ id }) => id.endsWith(gateway));
}

/** The id of the one run that has this id, or whose id starts with it. */
export async function wholeRunId(prefix: string, signal: AbortSignal): Promise<string> {
  const runs = await runsByPrefix(prefix, signal);
  if (runs.length > 1) throw new Error(`"${prefix}" fits more than one run: ${runs.map(({ id }) => id).join(', ')}`);
  return existing(runs[0] ?? null, prefix).id;
}
