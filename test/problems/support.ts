import { setUp } from '../cli/support.ts';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

export const looping = (tool: string, args = {}) => [...Array(6).fill({ calls: [{ tool, args }] }), { text: 'Done.' }];
export const FINE = [{ text: 'Hello.' }];
export const priced = (input: number, cost: number) => ({ input, output: 0, cost: { total: cost } });

export const PROBLEM_FIELDS = `id title kind harm state runCount firstSeenAt lastSeenAt fixedAt returnedAt markedBy message
  spend { tokens cost } trend { direction runsByDay } runs(first: 5) { totalCount nodes { id } }
  agents(first: 5) { nodes { agentId gateway runCount } } changesBefore { part name summary run { id } }
  action { kind command expect run { id gateway } }`;

/** Short ways to read and close the problems of a service. */
export function problemsOf({ graphql, signed }) {
  const problems = async (args = '') =>
    (await graphql(`{ problems(first: 20 ${args}) { nodes { ${PROBLEM_FIELDS} } } }`, {}, signed)).problems.nodes;
  const change = async (name: string, problemId: string, headers = signed) => {
    const mutation = `mutation ($input: ProblemInput!) { done: ${name}Problem(input: $input) { problem { state } userErrors { code } } }`;
    const { done } = await graphql(mutation, { input: { problemId } }, headers);
    return done.problem?.state ?? done.userErrors[0].code;
  };
  const states = async () => (await problems('states: [OPEN, RETURNED, FIXED, DISMISSED]')).map(({ state }) => state);
  return { problems, change, states };
}

/** An empty service, with the command pointed at it. */
export async function problemBench(options = {}) {
  const service = await setUp({ empty: true, ...options });
  return { ...service, ...problemsOf(service) };
}
