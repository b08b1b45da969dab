import { defaultFieldResolver, type GraphQLSchema, getNamedType, isIntrospectionType, isObjectType } from 'graphql';
import type { Limits } from '../src/limits.ts';
import { UserError } from '../src/model/errors.ts';
import { toJson } from '../src/model/json.ts';
import { TimeSlicer } from '../src/util/pacer.ts';

/** A costly field may wait for reads, so it cannot share their lane. */
type Lane = 'reads' | 'costly fields';

/** The `cost` from which a field, such as a search or a fork's plan, is resolved on its own. */
const COSTLY = 1000;

/**
 * Bounds one answer as it is made: its size, the time that it takes at a stretch, and its life after the caller has
 * left. A query's cost cannot, as it knows neither how long texts are, nor lists that are not paged.
 */
export class AnswerBudget {
  exceeded: UserError | undefined;
  readonly #limits: Limits;
  readonly #slicer: TimeSlicer;
  readonly #lastInLane = new Map<Lane, Promise<void>>();
  #fields = 0;
  #characters = 0;

  constructor(limits: Limits, gone: AbortSignal) {
    this.#limits = limits;
    this.#slicer = new TimeSlicer(limits.querySliceMs, gone);
  }

  /** Does a piece of the answer's work now or soon, unless the answer is not to be finished. */
  run<T>(work: () => T | Promise<T>, weight?: number): T | Promise<T> {
    return this.#slicer.run(() => {
      if (this.exceeded) throw this.exceeded;
      return work();
    }, weight);
  }

  /** The same for work that can be large. It goes one piece after another, so that each is paid for before the next. */
  inTurn<T>(work: () => T | Promise<T>, lane: Lane = 'reads'): Promise<T> {
    const result = Promise.resolve(this.#lastInLane.get(lane)).then(() => this.run(work));
    const ignore = (): void => {};
    this.#lastInLane.set(lane, result.then(ignore, ignore));
    return result;
  }

  /** Each event of a subscription is an answer of its own. */
  reset(): void {
    this.exceeded = undefined;
    this.#fields = 0;
    this.#characters = 0;
  }

  spend(fields: number, characters: number): void {
    const { queryCost, answerCharacters } = this.#limits;
    this.#fields += fields;
    this.#characters += characters;
    if (this.#fields <= queryCost && this.#characters <= answerCharacters) return;
    this.exceeded ??= new UserError(
      'TOO_LARGE',
      `The answer passes the limit of ${queryCost} fields or ${answerCharacters} characters. Ask for smaller pages, previews or a maxLength.`,
    );
    throw this.exceeded;
  }
}

/** Makes every field spend from its request's budget. */
export function metered(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    for (const field of Object.values(type.getFields())) {
      const { resolve = defaultFieldResolver } = field;
      // A mutation that was sent is made, whether or not its caller waits for the answer.
      const isMutation = type === schema.getMutationType();
      const isCostly = Number(field.extensions.cost) >= COSTLY;
      const isJson = getNamedType(field.type).name === 'JSON';
      field.resolve = (source, args, context: { budget: AnswerBudget }, info) => {
        const spendOn = (value: unknown): unknown => {
          if (context.budget.exceeded) throw context.budget.exceeded;
          if (typeof value === 'string' || isJson)
            context.budget.spend(0, (typeof value === 'string' ? value : toJson(value)).length);
          // The executor starts on all of a list's items as soon as it has the list.
          return Array.isArray(value) && !isJson ? context.budget.run(() => value, value.length) : value;
        };
        context.budget.spend(1, 0);
        const work = (): unknown => resolve(source, args, context, info);
        const schedule = (): unknown =>
          isCostly ? context.budget.inTurn(work, 'costly fields') : context.budget.run(work);
        const value = isMutation ? work() : schedule();
        return value instanceof Promise ? value.then(spendOn) : spendOn(value);
      };
    }
  }
  return schema;
}
