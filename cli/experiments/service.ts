import { withExperimentPrefix } from '../../src/client/short-id.ts';
import { accepted, CliError, invalid, systemCodeOf } from '../errors.ts';
import {
  CancelExperimentDocument,
  ExperimentProgressDocument,
  type ExperimentReportFragment,
  ListExperimentsDocument,
  ReadExperimentDocument,
} from '../generated/graphql.ts';
import { existing } from '../service/ids.ts';
import { CANCEL_TIMEOUT_MS, Outage, type Service } from '../service/service.ts';

export type Report = ExperimentReportFragment;

/** The service names the input at fault in the API's terms. */
const FLAGS: [field: RegExp, flag: string][] = [
  [/^variants\.\d+\./, ''],
  [/^budget\.maxTrials: /, '--max-trials: '],
  [/^budget\.maxTokens: /, '--max-tokens: '],
  [/^budget\.maxCost: /, '--max-cost: '],
  [/^budget\.maxDurationMs: /, '--max-time: '],
  [/\bexpect\.\d+\.judge: /, '--judge: '],
  [/^(runId|id|experimentId): /, ''],
];

/** Like `accepted`, with the flags of experiments. */
export function granted<Payload extends { userErrors: { code: string; message: string }[] }>(
  payload: Payload,
): Payload {
  const userErrors = payload.userErrors.map(({ code, message }) => ({
    code,
    message: FLAGS.reduce((text, [field, flag]) => text.replace(field, flag), message).replace(
      /\bexpect\.(\d+): /,
      (_, at) => `expectation ${Number(at) + 1}: `,
    ),
  }));
  return accepted({ ...payload, userErrors });
}

export const idOfStarted = (payload: {
  experiment?: { id: string } | null;
  userErrors: { code: string; message: string }[];
}): string => existing(granted(payload).experiment, 'The experiment').id;

export async function readExperiment(service: Service, id: string): Promise<Report> {
  return existing((await service.request(ReadExperimentDocument, { id })).experiment, id);
}

/** `typed` is `last`, an id, or the start of one, with or without its kind. */
export async function findExperiment(service: Service, typed: string): Promise<string> {
  if (typed === '') throw invalid('The id of the experiment is empty.');
  const idPrefix = typed === 'last' ? undefined : withExperimentPrefix(typed);
  const { experiments } = await service.request(ListExperimentsDocument, { idPrefix, first: idPrefix ? 10 : 1 });
  const ids = experiments.nodes.map(({ id }) => id);
  if (ids.length > 1) throw invalid(`"${typed}" fits more than one experiment:\n  ${ids.join('\n  ')}`);
  if (ids[0]) return ids[0];
  throw new CliError(
    'NOT_FOUND',
    idPrefix ? `There is no experiment whose id starts with "${typed}".` : 'There is no experiment yet.',
  );
}

export interface Following {
  /** Aborting it cancels the experiment. */
  signal: AbortSignal;
  onUpdate?(report: Report): void;
  onConnectionChange?(connected: boolean): void;
}

/** Gives the experiment once it has ended. */
export async function awaitExperiment(service: Service, id: string, following: Following): Promise<Report> {
  const outage = new Outage(following.onConnectionChange);
  const options = outage.options(following.signal);
  try {
    for await (const { experimentUpdated } of service.subscribe(ExperimentProgressDocument, { id }, options)) {
      if (experimentUpdated.status !== 'RUNNING') return experimentUpdated;
      following.onUpdate?.(experimentUpdated);
    }
  } catch (error) {
    throw systemCodeOf(error) === 'NOT_FOUND' ? new CliError('NOT_FOUND', `${id} has been deleted.`) : error;
  } finally {
    outage.stopWatching();
  }
  outage.throwIfTooLong(service);
  const signal = AbortSignal.timeout(CANCEL_TIMEOUT_MS);
  const { cancelExperiment } = await service.request(CancelExperimentDocument, { id }, { signal });
  // A conflict is an experiment that has just ended by itself.
  if (cancelExperiment.userErrors[0]?.code !== 'CONFLICT') granted(cancelExperiment);
  return readExperiment(service, id);
}
