/** What helps a user to start a search: which run holds the answer, and what should have happened in it. */
import { answeringRunOf } from '../fork/subagents.ts';
import { correctionOf, isObjection } from '../model/mark.ts';
import { previewOf } from '../model/message.ts';
import type { DebugRun } from '../model/run.ts';
import { nextMessageOf } from '../sessions/turn.ts';
import type { AppContext } from './services.ts';

const MAX_CORRECTION_LENGTH = 500;

/** Where the user's next message corrected the agent: a sentence that says what should have happened. */
export async function suggestedExpectation({ services }: AppContext, run: DebugRun): Promise<string | undefined> {
  const marked = correctionOf(run);
  if (marked?.should) return marked.should;
  const next = previewOf((await nextMessageOf(services.store.reader, run))?.trim() ?? '', MAX_CORRECTION_LENGTH);
  const isCorrection = marked?.kind === 'corrected' || isObjection(next);
  return next !== '' && isCorrection ? `The user should not have had to reply: "${next}"` : undefined;
}

/** The later turn that holds the answer of a run which delegated. */
export async function answeredIn({ services }: AppContext, run: DebugRun): Promise<DebugRun | undefined> {
  const answering = await answeringRunOf(services.store.reader, run);
  return answering === run ? undefined : answering;
}
