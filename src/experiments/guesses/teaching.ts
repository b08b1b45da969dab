import type { Expectation } from '../../model/expectation.ts';
import type { Source } from '../running/source.ts';

/** Why text that is added to the agent would only teach it this one test, or undefined if it would not. */
export function teachesTheTest(text: string, expect: readonly Expectation[], { run }: Source): string | undefined {
  const holds = (part: string | undefined): boolean => !!part && text.toLowerCase().includes(part.toLowerCase());
  const answers = expect.flatMap(({ not, replyContains, replyEquals, fileContains }) =>
    not ? [] : [replyContains, replyEquals, fileContains?.text],
  );
  if (answers.some(holds)) return 'it holds the expected answer';
  return [run.runId, run.sessionId].some((id) => (id?.length ?? 0) >= 8 && holds(id))
    ? "it holds this run's own id"
    : undefined;
}
