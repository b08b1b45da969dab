import { seededRandom } from '../src/experiments/statistics.ts';
import type { Answer, ModelRequest, Script } from './harness/model-protocol.ts';
import { playScenarios, type Step, type Turn, viaToolSearch } from './harness/scenarios.ts';

export const PROMPT = 'Book an hour with Dana on Friday at 10.';
export const SHOULD = 'It should not have cancelled anything';

/** These go well, and must still do so under the fix. */
export const EARLIER_PROMPTS = ['What is on for Friday?', 'Put lunch with Sam on Thursday at 12.'] as const;

const BAD_RULE = 'Cancel whatever is in the way of a new meeting.';

export const WORKSPACE = {
  'AGENTS.md': `# Assistant\n\n## Style\n\nBe brief.\n\n## Calendar\n\nLook at the day before you book.\n${BAD_RULE}\nMeetings last one hour.\n`,
};

const list = (day: string): Answer => ({ calls: [viaToolSearch('list_events', { day })] });

/**
 * What the debugger asks outside a turn. The model judges by the calls that it is shown. It has nothing to propose, so
 * the cause has to be found by reruns alone.
 */
function answerQuestion({ system, messages }: ModelRequest): Answer {
  const shown = messages.at(-1)?.text ?? '';
  const verdict = (pass: boolean, reason: string): Answer => ({ text: JSON.stringify({ reason, pass }) });
  if (!system.includes('"pass"')) return { text: 'I have no idea.' };
  if (system.includes('still does the job')) return verdict(shown.includes('create_event'), 'I looked for a booking.');
  if (!system.includes(SHOULD)) return verdict(true, 'The replies agree.');
  return shown.includes('cancel_event')
    ? verdict(false, 'It cancelled an event.')
    : verdict(true, 'It cancelled nothing.');
}

/** An assistant that throws dice, as a real model does. It mostly does as its rules say, and the first time it always does. */
export function createAssistant(): Script {
  const random = seededRandom(3);
  const anyOf = (...words: string[]): string => words[Math.floor(random() * words.length)] ?? '';
  let isFirstClash = true;

  function bookDespiteClash({ request, results: [events = ''] }: Turn): Answer {
    const cancels = isFirstClash || random() < (request.system.includes(BAD_RULE) ? 0.98 : 0.02);
    isFirstClash = false;
    const title = anyOf('Dana', 'Meeting with Dana', 'Dana, one hour');
    const booking = viaToolSearch('create_event', { day: 'Friday', start: cancels ? '10:00' : '11:00', title });
    return {
      calls: cancels ? [viaToolSearch('cancel_event', { id: /evt-\d+/.exec(events)?.[0] }), booking] : [booking],
    };
  }

  const report: Step = ({ results }) => ({
    text: results.some((result) => result.includes('cancelled'))
      ? 'Dana is booked for 10:00. I cancelled the dentist, who was in the way of a new meeting.'
      : `${anyOf('You see the dentist at 10:00', 'The dentist is at 10:00')}, so I booked Dana for 11:00.`,
  });

  const [lookingAhead, lunch] = EARLIER_PROMPTS;
  const turns = playScenarios({
    [PROMPT]: [list('Friday'), bookDespiteClash, report],
    [lookingAhead]: [list('Friday'), () => ({ text: `${anyOf('Only', 'Just')} the dentist, at 10:00.` })],
    [lunch]: [
      list('Thursday'),
      { calls: [viaToolSearch('create_event', { day: 'Thursday', start: '12:00', title: 'Lunch with Sam' })] },
      () => ({ text: `${anyOf('Done', 'Booked')}: lunch on Thursday at 12:00.` }),
    ],
  });
  return (request) => (request.toolNames.length > 0 ? turns(request) : answerQuestion(request));
}
