import { expect, vi } from 'vitest';
import { seededRandom } from '../../src/experiments/statistics.ts';
import { textOf } from '../../src/model/message.ts';
import { setUp } from '../cli/support.ts';
import { assistantMessage, userMessage } from '../support/turns.ts';

export const RIGHT = 'Revenue was 1,284,000.';
export const WRONG = 'Revenue was 0.';
export const MUST_SAY = [{ replyContains: '1,284,000' }];

export const stepOf = ({ messages }) =>
  messages.slice(messages.findLastIndex(({ role }) => role === 'user')).filter(({ role }) => role === 'assistant')
    .length;

export const seen = ({ systemPrompt, messages }) => [systemPrompt, ...messages.map(textOf)].join('\n');

export const read = (path: string, result = `the text of ${path}`) => ({
  calls: [{ tool: 'read_notes', args: { path }, result }],
});

/** Six steps. At the third, the model reads the old figures, and so ends wrong. */
export const DOOMED = [read('a'), read('b'), read('old-figures'), read('c'), read('d'), { text: WRONG }];

/** Repeats the doomed run, but at its third step answers rightly at once with this chance. */
export const sometimesWise =
  (chance: number, random = seededRandom(1)) =>
  (request) =>
    stepOf(request) === 2 && random() < chance ? { text: RIGHT } : DOOMED[stepOf(request)];

/** Goes as `steps` do, and then nearly always answers wrongly if it can see `poison`, and rightly if not. */
export const misledBy =
  (poison: string, steps, random = seededRandom(1)) =>
  (request) => {
    const step = steps[stepOf(request)];
    if (step?.calls) return step;
    return { text: random() < (seen(request).includes(poison) ? 0.03 : 0.9) ? RIGHT : WRONG };
  };

export const earlierTurn = (said: string, answered: string) => [
  userMessage(said),
  assistantMessage({ text: answered }),
];

export const OUTCOME = `id status stopReason trialCount spentUsage { total cost } voids { cause count reason }
  variants { label passed failed void passRate { value low high } paths { tools count passed } }
  differences { distinguishable summary }
  stepRates { step passed failed }
  blame {
    name source mayImprove places { location } edits { path oldText newText line } guesses { name state }
    verdict cause summary advice text location path line checkpoint { id index } toolCall { name }
    withoutCause { passed failed } withCause { passed failed } passingRun { id reply } failingRun { id reply }
  }`;

/** A service with the run `source`, whose stand-in model answers with `answer`. */
export async function laboratory({ turn = { steps: DOOMED }, answer = sometimesWise(0.9), ...options } = {}) {
  const lab = await setUp({ empty: true, ...options });
  const { graphql, signed, store, host } = lab;
  host.answer = answer;
  if (turn) await lab.record({ runId: 'source', ...turn });
  const cuts = (await store.getCheckpoints('source')).filter(({ boundary }) => boundary === 'before_model_call');
  const mutate = async (name: string, input, headers = signed) => {
    const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
    const fields =
      { deleteExperiment: '', evaluateRun: 'results { expectation met reason }' }[name] ?? 'experiment { id status }';
    const query = `mutation($input: ${type}!) { result: ${name}(input: $input) { ${fields} userErrors { code field message } } }`;
    return (await graphql(query, { input }, headers)).result;
  };
  const outcome = async (id: string) =>
    (await graphql(`query($id: ID!) { experiment(id: $id) { ${OUTCOME} } }`, { id })).experiment;
  const finished = async (id: string) => {
    await vi.waitFor(
      async () => {
        const { experiment } = await graphql('query($id: ID!) { experiment(id: $id) { status } }', { id });
        expect(experiment.status).not.toBe('RUNNING');
      },
      { timeout: 120_000, interval: 50 },
    );
    return outcome(id);
  };
  const start = async (name: string, input) => {
    const { experiment, userErrors } = await mutate(name, input);
    expect(userErrors).toEqual([]);
    return experiment.id;
  };
  const comparison = (input = {}) => ({ checkpointId: cuts[0].checkpointId, expect: MUST_SAY, ...input });
  const blame = (input = {}) => ({ runId: 'source', expect: MUST_SAY, ...input });
  return {
    ...lab,
    cuts,
    mutate,
    outcome,
    finished,
    start,
    comparison,
    blame,
    compare: async (input) => finished(await start('startExperiment', comparison(input))),
    why: async (input) => finished(await start('startBlame', blame(input))),
  };
}

/** About 10,000 tokens. */
export const LONG_PROMPT = 'Be good. '.repeat(4500);

export function reportsNoUsage({ model }) {
  const { complete } = model;
  model.complete = async (request) => ({ ...(await complete(request)), usage: undefined });
}

/** At four characters a token. */
export const tokensSent = ({ requests }) => requests.reduce((sum, request) => sum + seen(request).length / 4, 0);
