import { type Answer, type Answerer, type Question, runs } from './answer.ts';
import { atBreakpoint, executed, forbidden, isolated, missed, mocked, reused } from './by-policy.ts';
import { dryRun, dryWrite } from './dry-run.ts';
import { fromFiles, lookUp } from './look-up.ts';
import { savedLookUp } from './saved-look-up.ts';
import { similar } from './similar.ts';

/** The ways in which a fork answers a tool call. The first that gives an answer counts. */
const ANSWERERS: readonly Answerer[] = [
  atBreakpoint,
  forbidden,
  mocked,
  executed,
  isolated,
  reused,
  similar,
  fromFiles,
  savedLookUp,
  dryRun,
  dryWrite,
  lookUp,
];

export interface AskedCall extends Omit<Question, 'recorded'> {
  toolCallId: string;
  /** The hash of the fork's files, while they are known for sure. */
  tree?: string;
}

/** Answers one call, and tells the ledger what the fork has thereby done. */
export async function answerCall({ toolCallId, tree, ...asked }: AskedCall): Promise<Answer> {
  const { call, ledger } = asked;
  let taken: Pick<Answer, 'match'> | undefined;
  const question: Question = {
    ...asked,
    recorded(other) {
      if (other) return ledger.take(other, toolCallId, tree);
      taken ??= { match: ledger.take(call, toolCallId, tree) };
      return taken.match;
    },
  };
  let answer: Answer | undefined;
  for (const answerer of ANSWERERS) answer ??= await answerer(question);
  answer ??= missed(question);
  // A call that runs on other state than the recorded one did is not that call again.
  const record = runs(answer) && answer.match?.stale ? undefined : answer.match?.record;
  if (!answer.isError) ledger.made(answer.call ?? call, record, runs(answer) ? undefined : answer);
  return answer;
}
