import { LRUCache } from 'lru-cache';
import { findingsOf } from '../../findings/find.ts';
import { answeringRunOf } from '../../fork/subagents.ts';
import { isUserError, UserError } from '../../model/errors.ts';
import type { Expectation } from '../../model/expectation.ts';
import { type Experiment, isSearch } from '../../model/experiment.ts';
import type { DebugRun } from '../../model/run.ts';
import { turnOf } from '../../sessions/turn.ts';
import { cancelExperiment, estimateExperiment, startExperiment, watchExperiment } from '../experiments.ts';
import { applyFix, patchFor, undoFix } from '../fixes.ts';
import type { AppContext, Services } from '../services.ts';
import { suggestedExpectation } from '../turns.ts';
import { pinRun } from '../upkeep.ts';
import { nextStepOf, problemsReply } from './problems.ts';
import {
  answerReply,
  endNotice,
  estimateReply,
  fixReply,
  HELP,
  patchBlock,
  quote,
  type SearchKind,
  turnReply,
} from './replies.ts';
import type { ChatRequest } from './request.ts';

/** A cost or a patch that was shown long ago is no consent. */
const OFFER_MS = 10 * 60_000;
const NO_TURN = 'No turn of this session has been recorded.';
/** Fewer words are more likely a mistyped command than a sentence. */
const MIN_SENTENCE_WORDS = 3;

interface Offer {
  kind: SearchKind;
  input: { runId: string; expect: Expectation[] };
}

const recent = <Value extends object | string>(): LRUCache<string, Value> => new LRUCache({ max: 100, ttl: OFFER_MS });

/** `/ocdt`. It is only ever given the owner's messages, and reads nothing but the session that each came from. */
export class Chat {
  readonly #context: AppContext;
  /** By session: the search whose cost was shown last, and the fix whose patch was. */
  readonly #offers = recent<Offer>();
  readonly #shownFixes = recent<string>();
  /** By request: the search that it started. */
  readonly #started = recent<string>();

  constructor(services: Services) {
    this.#context = { services, caller: { mayCauseEffects: true }, gone: new AbortController().signal };
  }

  async answer(request: ChatRequest): Promise<string> {
    if (request.awaitsEnd) return this.#noticeOfEnd(request);
    const [, word = '', rest = ''] = /^\s*(\S*)\s*(.*?)\s*$/s.exec(request.args) ?? [];
    const command = word.toLowerCase();
    try {
      if (command === 'why' || command === 'fix')
        return await this.#search(request, command === 'fix' ? 'fix' : 'blame', rest);
      if (rest.split(/\s+/).length + 1 >= MIN_SENTENCE_WORDS)
        return await this.#search(request, 'blame', `${word} ${rest}`);
      switch (command) {
        case '':
          return await this.#lastTurn(request);
        case 'problems':
          return await (rest === '' ? problemsReply(this.#context, request) : this.#problem(request, rest));
        case 'go':
          return await this.#go(request);
        case 'stop':
          return await this.#stop(request);
        case 'apply':
          return await this.#apply(request);
        case 'undo':
          return await this.#undo(request);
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

  /** The last turn, or the one that many before it. */
  async #findTurn({ sessionKey }: ChatRequest, before = 0): Promise<DebugRun | undefined> {
    const reader = await this.#context.services.store.current();
    const filter = { sessionKey, mode: 'live', background: false, hideHeartbeats: true } as const;
    const [runs = []] = await reader.query([{ filter, order: 'written', limit: before + 1 }]);
    return runs[before] && answeringRunOf(reader, runs[before]);
  }

  /** The searches into any recorded turn of the session, the newest first. */
  async #searches({ sessionKey }: ChatRequest): Promise<Experiment[]> {
    const { store, experiments } = this.#context.services;
    const searches = (await experiments.list()).filter(isSearch).sort((a, b) => b.createdAt - a.createdAt);
    const sources = await store.reader.runs(searches.map(({ sourceRunIds: [runId = ''] }) => runId));
    return searches.filter((_, at) => sources[at]?.mode === 'live' && sources[at].sessionKey === sessionKey);
  }

  async #lastTurn(request: ChatRequest): Promise<string> {
    const found = await this.#findTurn(request);
    if (!found) return NO_TURN;
    const run = await pinRun(this.#context, found.runId, true);
    const { reader } = this.#context.services.store;
    const [checkpoints = []] = await reader.headers([run.runId]);
    return turnReply(run, await findingsOf(turnOf(reader, run, checkpoints)), request.inGroup);
  }

  /** Gives the answer of a search that has been made, and else what one would cost. */
  async #search(request: ChatRequest, kind: SearchKind, sentence: string): Promise<string> {
    const [searches, run] = await Promise.all([this.#searches(request), this.#findTurn(request)]);
    const [newest] = searches;
    if (newest?.status === 'running') return this.#report(newest, request);
    const search = searches.find(({ design }) => design.kind === kind);
    if (sentence === '') {
      const corrected = await this.#offerCorrection(request, kind, searches);
      if (corrected) return corrected;
      if (search && (kind === 'blame' || search === newest)) return this.#report(search, request);
      if (kind === 'blame' || !newest) return HELP;
      return this.#offer(request, { kind, input: { runId: newest.sourceRunIds[0] ?? '', expect: newest.expect } });
    }
    if (!run) return NO_TURN;
    const isSame = search?.sourceRunIds[0] === run.runId && search.expect[0]?.rubric === sentence;
    if (isSame && search.status === 'completed' && kind === 'blame') return this.#report(search, request);
    const offer = await this.#offer(request, { kind, input: { runId: run.runId, expect: [{ rubric: sentence }] } });
    // A search that ended early still has its answer, and the files of a fix may have changed. Both can be tried anew.
    return isSame ? `${await this.#report(search, request)}\n\n${offer}` : offer;
  }

  async #problem(request: ChatRequest, number: string): Promise<string> {
    const { reply, search } = await nextStepOf(this.#context, request, number);
    if (!search) return reply;
    const input = { runId: search.run.runId, expect: search.expect };
    return `${reply}\n${await this.#offer(request, { kind: search.kind === 'fix' ? 'fix' : 'blame', input })}`;
  }

  /** Where the last turn's message corrected the turn before, and no search has been made since. */
  async #offerCorrection(request: ChatRequest, kind: SearchKind, searches: Experiment[]): Promise<string | undefined> {
    const run = await this.#findTurn(request, 1);
    if (!run || searches.some(({ createdAt }) => createdAt > run.startedAt)) return undefined;
    const rubric = await suggestedExpectation(this.#context, run);
    if (rubric === undefined) return undefined;
    const offer = await this.#offer(request, { kind, input: { runId: run.runId, expect: [{ rubric }] } });
    const sentence = request.inGroup ? '' : ` ${quote(rubric, 600)}`;
    return `Your last message corrected the turn before it, and is taken as the sentence.${sentence}\n${offer}`;
  }

  async #offer({ sessionKey }: ChatRequest, offer: Offer): Promise<string> {
    const estimate = await estimateExperiment(this.#context, offer.kind, offer.input);
    this.#offers.set(sessionKey, offer);
    return estimateReply(offer.kind, estimate);
  }

  async #go({ id, sessionKey, inGroup }: ChatRequest): Promise<string> {
    const offer = this.#offers.get(sessionKey);
    if (!offer) return 'Nothing waits to be started. Send /ocdt why, and what ought to have happened.';
    this.#offers.delete(sessionKey);
    await pinRun(this.#context, offer.input.runId, true);
    const { experimentId } = await startExperiment(this.#context, offer.kind, offer.input);
    const asking = `Send /ocdt ${offer.kind === 'fix' ? 'fix' : 'why'} in a few minutes for its answer, or /ocdt stop to end it.`;
    // A notice in a group would go to others than the owner.
    if (inGroup || id === undefined) return `The search has started. ${asking}`;
    this.#started.set(id, experimentId);
    return 'The search has started. You will be told here when it ends. Send /ocdt stop to end it sooner.';
  }

  async #noticeOfEnd({ id = '' }: ChatRequest): Promise<string> {
    const experimentId = this.#started.get(id);
    if (experimentId === undefined) return '';
    this.#started.delete(id);
    let changed = Promise.withResolvers<void>();
    const stopWatching = watchExperiment(this.#context, experimentId, () => changed.resolve());
    try {
      for (; ; changed = Promise.withResolvers()) {
        const search = await this.#context.services.experiments.get(experimentId);
        if (search?.status !== 'running') return !search || search.status === 'cancelled' ? '' : endNotice(search);
        await changed.promise;
      }
    } finally {
      stopWatching();
    }
  }

  async #stop(request: ChatRequest): Promise<string> {
    const search = (await this.#searches(request)).find(({ status }) => status === 'running');
    if (!search) throw new UserError('NOT_FOUND', 'No search is running for this session.');
    return this.#report(await cancelExperiment(this.#context, search.experimentId), request);
  }

  async #apply({ sessionKey, inGroup }: ChatRequest): Promise<string> {
    const experimentId = inGroup ? undefined : this.#shownFixes.get(sessionKey);
    if (experimentId === undefined)
      return 'No patch has been shown here in the last ten minutes. Send /ocdt fix to see it.';
    await applyFix(this.#context, experimentId);
    this.#shownFixes.delete(sessionKey);
    return `The patch is written. Send /ocdt undo to take it back. To keep it fixed: ocdt save ${experimentId} --suite suite.yaml`;
  }

  async #undo(request: ChatRequest): Promise<string> {
    const applied = (await this.#searches(request)).find(({ fix }) => fix?.appliedAt !== undefined);
    if (!applied) throw new UserError('NOT_FOUND', 'No fix of this session is applied.');
    await undoFix(this.#context, applied.experimentId);
    return 'The patch is taken back.';
  }

  async #report(search: Experiment, { sessionKey, inGroup }: ChatRequest): Promise<string> {
    const { experimentId, design, status, fix } = search;
    const trials = await this.#context.services.experiments.trials(experimentId);
    if (design.kind !== 'fix') return answerReply(search, trials.length, inGroup);
    const patch = fix && !inGroup && status === 'completed' ? patchFor(this.#context, fix) : undefined;
    const block = patch && patchBlock(patch);
    if (block) this.#shownFixes.set(sessionKey, experimentId);
    else this.#shownFixes.delete(sessionKey);
    return fixReply(search, trials.length, inGroup, block);
  }
}
