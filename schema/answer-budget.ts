import { defaultFieldResolver, type GraphQLSchema, getNamedType, isIntrospectionType, isObjectType } from 'graphql';
import type { Limits } from '../src/limits.ts';
import { UserError } from '../src/model/errors.ts';
import { toJson } from '../src/model/json.ts';

/** Bounds one answer as it is made. A query's cost cannot: it knows neither how long texts are, nor lists that are not paged. */
export class AnswerBudget {
  exceeded: UserError | undefined;
  readonly #limits: Limits;
  #fields = 0;
  #characters = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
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
      const isJson = getNamedType(field.type).name === 'JSON';
      field.resolve = (source, args, context: { budget: AnswerBudget }, info) => {
        const spendOn = (value: unknown): unknown => {
          if (context.budget.exceeded) throw context.budget.exceeded;
          if (typeof value === 'string' || isJson)
            context.budget.spend(0, (typeof value === 'string' ? value : toJson(value)).length);
          return value;
        };
        context.budget.spend(1, 0);
        const value = resolve(source, args, context, info);
        return value instanceof Promise ? value.then(spendOn) : spendOn(value);
      };
    }
  }
  return schema;
}
