import { withoutGateway } from '../../src/client/short-id.ts';
import { CliError, invalid } from '../errors.ts';
import { CheckpointAtDocument, FindDocument, type FoundFragment, LastRunDocument } from '../generated/graphql.ts';
import { count } from '../output/format.ts';
import type { Service } from './service.ts';

/** A run, or one checkpoint of it. */
export interface Target {
  runId: string;
  checkpoint?: { id: string; index: number };
}

const notFound = (message: string): CliError => new CliError('NOT_FOUND', message);

function targetOf(node: FoundFragment): Target {
  if (node.__typename !== 'Checkpoint' && node.__typename !== 'ToolCall') return { runId: node.id };
  const checkpoint = node.__typename === 'Checkpoint' ? node : (node.before ?? node.after);
  return { runId: node.run.id, ...(checkpoint && { checkpoint: { id: checkpoint.id, index: checkpoint.index } }) };
}

async function nodesNamed(service: Service, typed: string): Promise<FoundFragment[]> {
  const { nodesByPrefix: nodes } = await service.request(FindDocument, { prefix: typed });
  const [start, gateway] = withoutGateway(typed);
  if (nodes.length > 0 || !gateway) return nodes;
  return (await nodesNamed(service, start)).filter(({ id }) => id.endsWith(gateway));
}

async function findOne(
  service: Service,
  typed: string,
  kind: string,
  fits: (target: Target) => boolean,
): Promise<Target> {
  if (typed === '') throw invalid(`The id of the ${kind} is empty.`);
  const matches = (await nodesNamed(service, typed)).filter((node) => fits(targetOf(node)));
  if (matches[0] && matches.length === 1) return targetOf(matches[0]);
  if (matches.length === 0) throw notFound(`There is no ${kind} whose id starts with "${typed}".`);
  throw invalid(`"${typed}" fits more than one ${kind}:\n${matches.map(({ id }) => `  ${id}`).join('\n')}`);
}

async function lastRunId(service: Service): Promise<string> {
  const { lastRun } = await service.request(LastRunDocument);
  if (lastRun) return lastRun.id;
  throw notFound('"last" is the newest run recorded here, and there is none yet. Name a fork or an import by its id.');
}

/** `typed` is `last`, an id, or the start of one, with or without its kind. */
export async function findRun(service: Service, typed: string): Promise<string> {
  if (typed === 'last') return lastRunId(service);
  return (await findOne(service, typed, 'run', (target) => !target.checkpoint)).runId;
}

/** `at` is an index or an id. Without it, `typed` may itself name a checkpoint. */
export async function findTarget(service: Service, typed: string, at: string | undefined): Promise<Target> {
  if (at === undefined) {
    return typed === 'last'
      ? { runId: await lastRunId(service) }
      : findOne(service, typed, 'run or checkpoint', () => true);
  }
  const runId = await findRun(service, typed);
  // Eight digits are a shortened id: no run is that long.
  if (/^-?\d{1,7}$/.test(at)) return { runId, checkpoint: await checkpointAt(service, runId, Number(at)) };
  return findOne(
    service,
    at,
    'checkpoint of that run',
    (target) => target.runId === runId && Boolean(target.checkpoint),
  );
}

export async function checkpointAt(
  service: Service,
  id: string,
  index: number,
): Promise<{ id: string; index: number }> {
  const { run } = await service.request(CheckpointAtDocument, { id, index });
  if (run?.checkpoint) return run.checkpoint;
  throw notFound(
    `There is no checkpoint ${index}: the run has ${count(run?.checkpointCount ?? 0, 'checkpoint')}, counted from 0.`,
  );
}

/** For a run that was found a moment ago, and may have been deleted since. */
export function existing<Found>(found: Found | null | undefined, id: string): Found {
  if (!found) throw notFound(`"${id}" is no longer in the store.`);
  return found;
}
