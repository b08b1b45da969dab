import type { JsonObject } from '../../model/json.ts';
import { type Loss, lossIn } from '../../model/openclaw-losses.ts';
import { Content, Conversation } from '../../recording/content.ts';
import type { RunSink } from '../format.ts';
import { isHostAuthored, isInContext, isMessage, modernised } from '../messages.ts';
import { Turn, withTrigger } from '../turn.ts';
import { listOf, timeOf } from '../values.ts';
import { messagesOf } from './attempt-messages.ts';
import { RuntimeGuide } from './runtime-guide.ts';
import type { Attempt, RuntimeRun } from './runtime-runs.ts';

const PIECED_TOGETHER =
  "The trajectory lost this run's messages. Its steps were pieced together from other events, " +
  'so the number of model calls is a guess, and the last one carries all the tokens.';

function historyIn({ messages }: JsonObject): Conversation {
  const history = listOf(messages).filter(isMessage).filter(isInContext);
  return Conversation.of(history.map((message) => Content.of(modernised(message))));
}

/** The Codex harness keeps the history in a thread of its own, and never writes it. */
function historyLossIn({ messages, threadId }: JsonObject, { completed }: Attempt): Loss | undefined {
  if (Array.isArray(messages)) return lossIn(messages);
  return messages === undefined && (threadId ?? completed?.().threadId) !== undefined ? undefined : 'truncated';
}

/** Writes a run of which the file has runtime events only. */
export async function writeRuntimeRun(run: RuntimeRun, sessionId: string | undefined, sink: RunSink): Promise<void> {
  const { hostRunId, startedAt, facts } = run;
  const claims = { format: 'trajectory', originalRunId: hostRunId, sessionId, startedAt, ...facts } as const;
  const turn = new Turn(
    sink,
    [sessionId, hostRunId, startedAt],
    withTrigger(claims, run.attempts[0]?.submitted?.().prompt),
  );
  const guide = new RuntimeGuide(run, turn);
  for (const attempt of run.attempts) {
    const request = { ...attempt.compiled?.(), ...attempt.submitted?.() };
    const { prompt, messages, coarse } = messagesOf(attempt, request);
    await guide.nextAttempt(historyLossIn(request, attempt));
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
      else if (message.role === 'assistant' && !isHostAuthored(message)) {
        // A snapshot has the time at which a call was sent. Only the attempt's end says when the last one came back.
        await guide.output(message, place === messages.length - 1 ? attempt.outcome?.at : undefined);
      } else turn.aside(message, at);
      await sink.pace();
    }
  }
  await guide.finish();
  await turn.close();
}
