import { GraphQLError } from 'graphql';
import { isUserError, messageOf, type UserError } from '../../src/model/errors.ts';
import type { Logger } from '../../src/util/logger.ts';

/** Gives each error a code. One that was not expected is logged too. */
export function toGraphQLError(error: unknown, logger: Logger): GraphQLError {
  const located = error instanceof GraphQLError ? error : undefined;
  const cause = located?.originalError ?? error;
  if (located && cause instanceof GraphQLError) return located;
  const callerLeft = cause instanceof Error && cause.name === 'AbortError';
  if (!isUserError(cause) && !callerLeft) logger.error(`A GraphQL request failed: ${messageOf(cause)}`);
  const extensions = { ...located?.extensions, code: isUserError(cause) ? cause.code : 'INTERNAL' };
  return new GraphQLError(messageOf(cause), { nodes: located?.nodes, path: located?.path, extensions });
}

export type Refusal = { errors: GraphQLError[] };

/** The answer to an operation that is refused as a whole. */
export function refusalOf({ code, message }: UserError): Refusal {
  return { errors: [new GraphQLError(message, { extensions: { code, http: { status: 400, spec: true } } })] };
}
