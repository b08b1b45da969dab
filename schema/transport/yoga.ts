import { GraphQLError, parse } from 'graphql';
import { createYoga, type Plugin, type YogaServerInstance } from 'graphql-yoga';
import { GRAPHQL_PATH } from '../../src/http/dispatch.ts';
import { checkNesting } from '../../src/http/messages.ts';
import type { Limits } from '../../src/limits.ts';
import { isUserError } from '../../src/model/errors.ts';
import type { Services } from '../../src/services.ts';
import type { Connection, Context } from '../context.ts';
import { schema } from '../index.ts';
import { Loaders } from '../loaders.ts';
import { Subscribers } from '../subscribers.ts';
import { checkCost, type Operation } from './cost.ts';
import { toGraphQLError } from './errors.ts';

export type Yoga = YogaServerInstance<Connection, Omit<Context, keyof Connection>>;

/** As a plugin, so that the limits are the same over HTTP, SSE and WebSocket. */
function useLimits(limits: Limits): Plugin {
  const check = ({
    args,
    setResultAndStopExecution,
  }: {
    args: Operation;
    setResultAndStopExecution(result: { errors: GraphQLError[] }): void;
  }): void => {
    try {
      checkNesting(args.variableValues, limits, 'variables');
      checkCost(args, limits);
    } catch (error) {
      if (!isUserError(error)) throw error;
      const extensions = { code: error.code, http: { status: 400, spec: true } };
      setResultAndStopExecution({ errors: [new GraphQLError(error.message, { extensions })] });
    }
  };
  return {
    onParse: ({ setParseFn }) =>
      setParseFn((source, options) => parse(source, { ...options, maxTokens: limits.queryTokens })),
    onExecute: check,
    onSubscribe: check,
  };
}

export function createYogaServer(services: Services): Yoga {
  const { limits, logger, store } = services;
  const subscribers = new Subscribers(limits);
  return createYoga({
    schema,
    graphqlEndpoint: GRAPHQL_PATH,
    async context() {
      await store.current();
      return { services, subscribers, loaders: new Loaders(store) };
    },
    plugins: [useLimits(limits)],
    maskedErrors: { maskError: (error) => toGraphQLError(error, logger) },
    maxRequestBodySize: limits.bodyBytes,
    // Origins, /health and GraphiQL are the HTTP server's business.
    cors: false,
    healthCheckEndpoint: '/graphql/unused-health-check',
    graphiql: false,
    landingPage: false,
    multipart: false,
    logging: false,
    disposeOnProcessTerminate: false,
  });
}
