const UUID_END = /([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(@[\w.-]+)?$/;
const OWN_ID = /^((?:fork|import)-[0-9a-f]{8})[0-9a-f]+(@[\w.-]+)?$/;

/**
 * An id with its random end cut to eight digits, and in a fleet still with its `@gateway`. Any other is kept whole,
 * since its start may not tell it apart.
 */
export const shortId = (id: string): string => id.replace(UUID_END, '$1$2').replace(OWN_ID, '$1$2');

/** In a fleet, the start of an id can be followed by its gateway. Gives the start, and that `@gateway` or ''. */
export function withoutGateway(typed: string): [start: string, gateway: string] {
  const [, start = typed, gateway = ''] = /^(.+)(@[^@]+)$/.exec(typed) ?? [];
  return [start, gateway];
}

/** The id of a `ToolCall` node, as opposed to the id that a model gave its call. */
export const isToolCallId = (id: string): boolean => id.startsWith('call-');

/** An experiment's id can be typed without its prefix. */
export const withExperimentPrefix = (typed: string): string => `exp-${typed.replace(/^exp-/, '')}`;
