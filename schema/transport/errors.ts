import { GraphQLError } from 'graphql';
import { isUserError, messageOf } from '../../src/model/errors.ts';
import type { Logger } from '../../src/util/logger.ts';

/** Gives each error a code. One that was not expected is logged too. */
export function toGraphQLError(error: unknown, logger: Logger): GraphQLError {
  const located = error instanceof GraphQLError ? error : undefined;
  const cause = located?.originalError ?? error;
  if (located && cause instanceof GraphQLError) return located;
  if (!isUserError(cause)) logger.error(`A GraphQL request failed: ${messageOf(cause)}`);
  const extensions = { ...located?.extensions, code: isUserError(cause) ? cause.code : 'INTERNAL' };
  return new GraphQLError(messageOf(cause), { nodes: located?.nodes, path: located?.path, extensions });
}
