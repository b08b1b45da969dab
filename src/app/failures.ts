/** What helps a user to start a search: which run holds the answer, and what should have happened in it. */
import { answeringRunOf } from '../fork/subagents.ts';
import { correctionOf } from '../model/mark.ts';
import { previewOf } from '../model/message.ts';
import type { DebugRun } from '../model/run.ts';
import { nextMessageOf } from '../sessions/turn.ts';
import type { AppContext } from './services.ts';

const MAX_CORRECTION_LENGTH = 500;

/** How people object in English. A review finds other corrections, and in any language. */
const OBJECTION = new RegExp(
  [
    String.raw`^(?:no|nope|wrong|stop|wait)\s*[,.!:;—-](?!\s*(?:thanks?|that's (?:all|fine|it)|worries|need)\b)\s*\S`,
    String.raw`^actually,? (?:i|it|that|the)\b`,
    String.raw`\b(?:that|this|it)(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|what i))\b`,
    String.raw`\byou (?:should(?:n't| not)? have|were supposed to|forgot|didn't|did not|ignored|got .{1,30} wrong)\b`,
    String.raw`\bi (?:said|meant|told you|asked (?:you|for)|(?:didn't|did not|never) (?:ask|say|want))\b`,
    String.raw`\bwhy (?:did|didn't|would) you\b`,
  ].join('|'),
  'i',
);

/** Where the user's next message corrected the agent: a sentence that says what should have happened. */
export async function suggestedExpectation({ services }: AppContext, run: DebugRun): Promise<string | undefined> {
  const marked = correctionOf(run);
  if (marked?.should) return marked.should;
  const next = previewOf((await nextMessageOf(services.store.reader, run))?.trim() ?? '', MAX_CORRECTION_LENGTH);
  const isCorrection = marked?.kind === 'corrected' || OBJECTION.test(next.replaceAll('’', "'"));
  return next !== '' && isCorrection ? `The user should not have had to reply: "${next}"` : undefined;
}

/** The later turn that holds the answer of a run which delegated. */
export async function answeredIn({ services }: AppContext, run: DebugRun): Promise<DebugRun | undefined> {
  const answering = await answeringRunOf(services.store.reader, run);
  return answering === run ? undefined : answering;
}
