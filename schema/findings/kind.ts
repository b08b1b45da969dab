import type { FindingKind } from '../../src/model/finding.ts';
import { enumOf } from '../types/enums.ts';

export const FindingKindEnum = enumOf<FindingKind>('FindingKind', 'A way in which runs often go wrong.', {
  loop: 'The same call, or a cycle of calls, again and again with the same results.',
  failure_passed_over: 'The last try of a tool or a command failed, and the reply does not say so.',
  call_as_text: 'The reply has the markup of a tool call, and no call was made.',
  sent_twice: 'The same message went out more than once, or an effect was repeated across attempts.',
  no_whole_answer: 'The reply is empty, or was cut off at the token limit.',
  broken_by_change: "The first error after the session's model changed, or one over unpaired or empty call ids.",
  context_lost: 'The conversation was compacted, or a result was cut before the model saw it.',
  cache_rewritten: 'The prompt cache was written again where it could have been read.',
});
