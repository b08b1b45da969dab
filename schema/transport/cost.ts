import {
  type DocumentNode,
  type FieldNode,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  getOperationAST,
  isInterfaceType,
  isObjectType,
  Kind,
  type SelectionSetNode,
  valueFromASTUntyped,
} from 'graphql';
import type { Limits } from '../../src/limits.ts';
import { UserError } from '../../src/model/errors.ts';
import { checkPageSize, DEFAULT_PAGE_SIZE } from '../paging.ts';

interface Measure {
  cost: number;
  depth: number;
}

export interface Operation {
  schema: GraphQLSchema;
  document: DocumentNode;
  operationName?: string | null;
  variableValues?: Record<string, unknown> | null;
}

/** What a list that is not paged is taken to hold. */
const ASSUMED_LENGTH = 10;
/** Introspection's fields are not found in the schema, and spend from no budget. */
const INTROSPECTION_LENGTHS = new Map([
  ['types', 100],
  ['fields', 5],
]);

/**
 * Refuses an operation before it runs, if it is too deep, asks for too large a page, or could return too much.
 * It needs the variables, so it cannot be a validation rule: those are cached by the query's text alone.
 */
export function checkCost({ schema, document, operationName, variableValues }: Operation, limits: Limits): void {
  const operation = getOperationAST(document, operationName);
  if (!operation) return;
  const defaults = (operation.variableDefinitions ?? []).map(({ variable, defaultValue }) => [
    variable.name.value,
    defaultValue && valueFromASTUntyped(defaultValue),
  ]);
  const variables: Record<string, unknown> = { ...Object.fromEntries(defaults), ...variableValues };
  const fragments = new Map(
    document.definitions
      .filter((node) => node.kind === Kind.FRAGMENT_DEFINITION)
      .map((node) => [node.name.value, node]),
  );
  // Fragments that spread each other twice would take exponential time without this.
  const measured = new Map<SelectionSetNode, Measure>();

  const argument = (node: FieldNode, name: string): unknown => {
    const value = node.arguments?.find((given) => given.name.value === name)?.value;
    return value && valueFromASTUntyped(value, variables);
  };

  const measureField = (node: FieldNode, parent: GraphQLNamedType | undefined): Measure => {
    const field = isObjectType(parent) || isInterfaceType(parent) ? parent.getFields()[node.name.value] : undefined;
    const inner = node.selectionSet
      ? measure(node.selectionSet, field && getNamedType(field.type))
      : { cost: 0, depth: 0 };
    const { cost = 1, unpaged } = (field?.extensions ?? {}) as { cost?: number; unpaged?: boolean };
    let times = field ? (unpaged ? ASSUMED_LENGTH : 1) : (INTROSPECTION_LENGTHS.get(node.name.value) ?? 1);
    const ids = argument(node, 'ids');
    if (Array.isArray(ids)) {
      checkPageSize(ids.length, 'ids', limits);
      times = ids.length;
    } else if (field?.args.some((arg) => arg.name === 'first')) {
      const sizes = ['first', 'last'].map((name) => {
        checkPageSize(argument(node, name), name, limits);
        return argument(node, name);
      });
      times = Math.max(1, sizes.find((size) => typeof size === 'number') ?? DEFAULT_PAGE_SIZE);
    }
    return { cost: cost + times * inner.cost, depth: 1 + inner.depth };
  };

  const measure = (set: SelectionSetNode, type: GraphQLNamedType | undefined): Measure => {
    const known = measured.get(set);
    if (known) return known;
    const total = { cost: 0, depth: 0 };
    measured.set(set, total);
    for (const selection of set.selections) {
      const fragment = selection.kind === Kind.FRAGMENT_SPREAD ? fragments.get(selection.name.value) : selection;
      if (!fragment) continue;
      const part =
        fragment.kind === Kind.FIELD
          ? measureField(fragment, type)
          : measure(
              fragment.selectionSet,
              fragment.typeCondition ? (schema.getType(fragment.typeCondition.name.value) ?? undefined) : type,
            );
      total.cost += part.cost;
      total.depth = Math.max(total.depth, part.depth);
    }
    return total;
  };

  const { cost, depth } = measure(operation.selectionSet, schema.getRootType(operation.operation) ?? undefined);
  if (depth > limits.queryDepth)
    throw new UserError('TOO_LARGE', `The operation is ${depth} fields deep, and the limit is ${limits.queryDepth}.`);
  if (cost > limits.queryCost) {
    throw new UserError(
      'TOO_LARGE',
      `The operation costs ${cost}, and the limit is ${limits.queryCost}. Ask for smaller pages or fewer fields.`,
    );
  }
}
