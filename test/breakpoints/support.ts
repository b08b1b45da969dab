import { expect, vi } from 'vitest';

export const SET = `mutation($input: SetBreakpointInput!) {
  setBreakpoint(input: $input) { breakpoint { id } userErrors { code field } } }`;
export const RESUME = 'mutation($input: ResumeInput!) { resume(input: $input) { userErrors { code message } } }';
export const PAUSES = `{ breakpoints { nodes { id } }
  pauses { nodes { id inFork toolName args expiresAt run { id status } messages(last: 10) { nodes { text } } } } }`;
const REMOVE = 'mutation($id: ID!) { removeBreakpoint(input: { id: $id }) { userErrors { code } } }';

/** Breakpoints through GraphQL. `graphql` sends the token. */
export function breakpointsOf(graphql) {
  const state = async () => {
    const { breakpoints, pauses } = await graphql(PAUSES, {});
    return { breakpoints: breakpoints.nodes, pauses: pauses.nodes };
  };
  return {
    state,
    set: async (input) => (await graphql(SET, { input })).setBreakpoint.breakpoint.id,
    remove: (id) => graphql(REMOVE, { id }),
    resume: async ({ id }, resolution = {}) =>
      (await graphql(RESUME, { input: { pauseId: id, ...resolution } })).resume.userErrors,
    /** The first pause but `previous`, once there is one. */
    next: (previous = undefined) =>
      vi.waitFor(
        async () => (await state()).pauses.find(({ id }) => id !== previous?.id) ?? expect.fail('Nothing is paused.'),
        { timeout: 90_000, interval: 50 },
      ),
  };
}
