import type { JsonObject } from '../../model/json.ts';
import { lossIn } from '../../model/loss.ts';
import { Content, Conversation } from '../../recording/content.ts';
import type { RunSink } from '../format.ts';
import { isHostAuthored, isInContext, isMessage, modernised, NESTED_CALL } from '../messages.ts';
import { Turn } from '../turn.ts';
import { listOf, recordOf, timeOf } from '../values.ts';
import { messagesOf } from './attempt-messages.ts';
import { RuntimeGuide } from './runtime-guide.ts';
import type { RuntimeRun } from './runtime-runs.ts';

const PIECED_TOGETHER =
  "The trajectory lost this run's messages. Its steps were pieced together from other events, " +
  'so the number of model calls is a guess, and the last one carries all the tokens.';

function historyIn({ messages }: JsonObject): Conversation {
  const history = listOf(messages).filter(isMessage).filter(isInContext);
  return Conversation.of(history.map((message) => Content.of(modernised(message))));
}

/** Writes a run of which the file has runtime events only. */
export async function writeRuntimeRun(run: RuntimeRun, sessionId: string | undefined, sink: RunSink): Promise<void> {
  const { hostRunId, startedAt, facts } = run;
  const claims = { format: 'trajectory', originalRunId: hostRunId, sessionId, startedAt, ...facts } as const;
  const turn = new Turn(sink, [sessionId, hostRunId, startedAt], claims);
  const guide = new RuntimeGuide(run, turn);
  for (const attempt of run.attempts) {
    const request = { ...attempt.compiled?.(), ...attempt.submitted?.() };
    const { prompt, messages, coarse } = messagesOf(attempt, request);
    await guide.nextAttempt(Array.isArray(request.messages) ? lossIn(request.messages) : 'truncated');
    // Until the prompt is submitted, the history may still change.
    if (attempt.submitted || attempt.outcome) turn.begin(historyIn(request));
    turn.model = attempt.model;
    turn.coarse ||= coarse;
    if (coarse) turn.notice(PIECED_TOGETHER);
    if (prompt) {
      turn.setPrompt(prompt);
      turn.add(prompt);
    }
    for (const [place, message] of messages.entries()) {
      const at = timeOf(message.timestamp);
      if (message.role === 'toolResult') turn.result(message, at, guide.durationOf(message.toolCallId));
      else if (message.customType === NESTED_CALL) turn.nested(recordOf(message.details));
      else if (message.role === 'assistant' && !isHostAuthored(message)) {
        // A snapshot has the time at which a call was sent. Only the attempt's end says when the last one came back.
        await guide.output(message, place === messages.length - 1 ? attempt.outcome?.at : undefined);
      } else if (isInContext(message)) turn.add(message);
      await sink.pace();
    }
  }
  await guide.finish();
  await turn.close();
}
