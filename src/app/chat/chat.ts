import { LRUCache } from 'lru-cache';
import { findingsOf } from '../../findings/find.ts';
import { isUserError, UserError } from '../../model/errors.ts';
import type { Experiment } from '../../model/experiment.ts';
import type { DebugRun } from '../../model/run.ts';
import { turnOf } from '../../sessions/turn.ts';
import { cancelExperiment, estimateExperiment, startExperiment } from '../experiments.ts';
import type { AppContext, Services } from '../services.ts';
import { pinRun } from '../upkeep.ts';
import { answerReply, estimateReply, HELP, quote, turnReply } from './replies.ts';
import type { ChatRequest } from './request.ts';

/** A cost that was shown long ago is no consent. */
const OFFER_MS = 10 * 60_000;
const NO_TURN = 'No turn of this session has been recorded.';

interface Offer {
  runId: string;
  expect: { rubric: string }[];
}

/** `/ocdt`. It is only ever given the owner's messages, and reads nothing but the session that each came from. */
export class Chat {
  readonly #context: AppContext;
  /** By session: the search whose cost was shown last. */
  readonly #offers = new LRUCache<string, Offer>({ max: 100, ttl: OFFER_MS });

  constructor(services: Services) {
    this.#context = { services, caller: { mayCauseEffects: true }, gone: new AbortController().signal };
  }

  async answer(request: ChatRequest): Promise<string> {
    const [, word = '', sentence = ''] = /^\s*(\S*)\s*(.*)$/s.exec(request.args) ?? [];
    try {
      switch (word.toLowerCase()) {
        case '':
          return await this.#lastTurn(request);
        case 'why':
          return await this.#why(request, sentence.trim());
        case 'go':
          return await this.#go(request);
        case 'stop':
          return await this.#stop(request);
        default:
          return HELP;
      }
    } catch (error) {
      if (!isUserError(error)) throw error;
      // A judge's reason quotes the conversation.
      if (request.inGroup) return `That was refused (${error.code}). This is a group, so the reason is not shown.`;
      return `That was refused: ${quote(error.message, 600)}`;
    }
  }

  async #findTurn({ sessionKey }: ChatRequest): Promise<DebugRun | undefined> {
    const reader = await this.#context.services.store.current();
    const filter = { sessionKey, mode: 'live', background: false, hideHeartbeats: true } as const;
    const [runs] = await reader.query([{ filter, order: 'written', limit: 1 }]);
    return runs?.[0];
  }

  /** The newest search into any recorded turn of the session. */
  async #findSearch({ sessionKey }: ChatRequest): Promise<Experiment | undefined> {
    const { store, experiments } = this.#context.services;
    const searches = (await experiments.list())
      .filter(({ design }) => design.kind === 'blame')
      .sort((a, b) => b.createdAt - a.createdAt);
    const sources = await store.reader.runs(searches.map(({ sourceRunIds: [runId = ''] }) => runId));
    return searches.find((_, at) => sources[at]?.mode === 'live' && sources[at].sessionKey === sessionKey);
  }

  async #lastTurn(request: ChatRequest): Promise<string> {
    const found = await this.#findTurn(request);
    if (!found) return NO_TURN;
    const run = await pinRun(this.#context, found.runId, true);
    const { reader } = this.#context.services.store;
    const [checkpoints = []] = await reader.headers([run.runId]);
    return turnReply(run, await findingsOf(turnOf(reader, run, checkpoints)), request.inGroup);
  }

  async #why(request: ChatRequest, sentence: string): Promise<string> {
    const [search, run] = await Promise.all([this.#findSearch(request), this.#findTurn(request)]);
    const isSame = search?.sourceRunIds[0] === run?.runId && search?.expect[0]?.rubric === sentence;
    if (search && (sentence === '' || search.status === 'running' || (isSame && search.status === 'completed'))) {
      return this.#report(search, request);
    }
    if (sentence === '') return HELP;
    if (!run) return NO_TURN;
    const offer = { runId: run.runId, expect: [{ rubric: sentence }] };
    const estimate = await estimateExperiment(this.#context, 'blame', offer);
    this.#offers.set(request.sessionKey, offer);
    // A search that ended early still has its answer, and can be tried anew.
    const earlier = search && isSame ? [await this.#report(search, request), ''] : [];
    return [...earlier, estimateReply(estimate)].join('\n');
  }

  async #go({ sessionKey }: ChatRequest): Promise<string> {
    const offer = this.#offers.get(sessionKey);
    if (!offer) return 'Nothing waits to be started. Send /ocdt why, and what ought to have happened.';
    this.#offers.delete(sessionKey);
    await pinRun(this.#context, offer.runId, true);
    await startExperiment(this.#context, 'blame', offer);
    return 'The search has started. Send /ocdt why in a few minutes for its answer, or /ocdt stop to end it.';
  }

  async #stop(request: ChatRequest): Promise<string> {
    const search = await this.#findSearch(request);
    if (search?.status !== 'running') throw new UserError('NOT_FOUND', 'No search is running for this session.');
    return this.#report(await cancelExperiment(this.#context, search.experimentId), request);
  }

  async #report(search: Experiment, { inGroup }: ChatRequest): Promise<string> {
    const trials = await this.#context.services.experiments.trials(search.experimentId);
    return answerReply(search, trials.length, inGroup);
  }
}
