import { type ExecutionResult, parse } from 'graphql';
import { createYoga, type Plugin, type YogaServerInstance } from 'graphql-yoga';
import { Loaders } from '../../src/app/loaders.ts';
import type { Services } from '../../src/app/services.ts';
import { GRAPHQL_PATH } from '../../src/http/dispatch.ts';
import { checkNesting } from '../../src/http/messages.ts';
import type { Limits } from '../../src/limits.ts';
import { isUserError } from '../../src/model/errors.ts';
import { AnswerBudget } from '../answer-budget.ts';
import type { Connection, Context } from '../context.ts';
import { schema } from '../index.ts';
import { Subscribers } from '../subscribers.ts';
import { checkCost, type Operation } from './cost.ts';
import { type Refusal, refusalOf, toGraphQLError } from './errors.ts';
import { useWholeReads } from './whole-reads.ts';

export type Yoga = YogaServerInstance<Connection, Omit<Context, keyof Connection>>;

/** The work of an answer that nobody waits for is dropped, so its execution would never end by itself. */
function untilGone(gone: AbortSignal, result: ExecutionResult | Promise<ExecutionResult>): Promise<ExecutionResult> {
  return new Promise((resolve, reject) => {
    const leave = (): void => resolve({ errors: [] });
    if (gone.aborted) leave();
    gone.addEventListener('abort', leave, { once: true });
    Promise.resolve(result)
      .then(resolve, reject)
      .finally(() => gone.removeEventListener('abort', leave));
  });
}

/** As a plugin, so that the limits are the same over HTTP, SSE and WebSocket. */
function useLimits(limits: Limits): Plugin<Context> {
  const check = (operation: Operation, refuse: (refusal: Refusal) => void): void => {
    try {
      checkNesting(operation.variableValues, limits, 'variables');
      checkCost(operation, limits);
    } catch (error) {
      if (!isUserError(error)) throw error;
      refuse(refusalOf(error));
    }
  };
  // Past its budget, each field that was left gives the same error. The caller gets it once.
  const withinBudget = ({ budget }: Context, refuse: (refusal: Refusal) => void): void => {
    if (budget.exceeded) refuse(refusalOf(budget.exceeded));
  };
  return {
    onParse: ({ setParseFn }) =>
      setParseFn((source, options) => parse(source, { ...options, maxTokens: limits.queryTokens })),
    onExecute({ args, executeFn, setExecuteFn, setResultAndStopExecution }) {
      setExecuteFn((given) => untilGone(args.contextValue.gone, executeFn(given)));
      check(args, setResultAndStopExecution);
      return { onExecuteDone: ({ setResult }) => withinBudget(args.contextValue, setResult) };
    },
    onSubscribe({ args, setResultAndStopExecution }) {
      check(args, setResultAndStopExecution);
      return { onSubscribeResult: () => ({ onNext: ({ setResult }) => withinBudget(args.contextValue, setResult) }) };
    },
  };
}

export function createYogaServer(services: Services): Yoga {
  const { limits, logger, store } = services;
  const subscribers = new Subscribers(limits);
  return createYoga<Connection, Omit<Context, keyof Connection>>({
    schema,
    graphqlEndpoint: GRAPHQL_PATH,
    async context({ caller, gone }) {
      await store.current();
      const budget = new AnswerBudget(limits, gone);
      return {
        services,
        subscribers,
        budget,
        loaders: new Loaders({ services, caller, gone }, (work) => budget.inTurn(work)),
      };
    },
    plugins: [useLimits(limits), useWholeReads()],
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
