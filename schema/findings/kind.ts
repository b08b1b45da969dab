import type { FindingKind, Harm } from '../../src/model/finding.ts';
import { enumOf } from '../types/enums.ts';

export const FindingKindEnum = enumOf<FindingKind>('FindingKind', 'A way in which runs often go wrong.', {
  false_success: 'A scheduled job or a heartbeat ended as if all were well, though its work failed.',
  claimed_without_call: 'The reply reports an action, and no call was made.',
  promised_without_call: 'The reply announces work, and the turn ended with no call.',
  repeated_error: 'One tool gave the same error again and again.',
  model_fallback: 'A model failed, and another was asked in its place.',
  instructions_cut: 'The host cut an instruction file short to fit it into the system prompt.',
  instructions_rewritten: 'The agent changed one of its own instruction files or skills.',
  idle_heartbeat: 'A heartbeat called the model, and found nothing to do.',
  loop: 'The same call, or a cycle of calls, again and again with the same results.',
  failure_passed_over: 'The last try of a tool or a command failed, and the reply does not say so.',
  call_as_text: 'The reply has the markup of a tool call, and no call was made.',
  sent_twice: 'The same message went out more than once, or an effect was repeated across attempts.',
  no_whole_answer: 'The reply is empty, or was cut off at the token limit.',
  broken_by_change: "The first error after the session's model changed, or one over unpaired or empty call ids.",
  context_lost: 'The conversation was compacted, or a result was cut before the model saw it.',
  cache_rewritten: 'The prompt cache was written again where it could have been read.',
});

export const HarmEnum = enumOf<Harm>('Harm', 'What a kind of trouble does to the user, the gravest first.', {
  misleads: 'They are led to think that work was done, or will be.',
  fails: 'They do not get what they asked for, and can see that.',
  degrades: 'The agent works with less than it should, or by other rules.',
  wastes: 'It only costs tokens.',
});
