import type { ObjectFieldsShape, ObjectRef } from '@pothos/core';
import { builder, type Types } from '../builder.ts';
import type { Context } from '../context.ts';
import { type PathOf, type Problem, problemOf, UserErrorRef } from '../types/user-error.ts';

export type Payload<T> = Partial<T> & { userErrors: Problem[] };

/** Defines what a mutation gives: its own fields, which are empty after a failure, and `userErrors`. */
export function payloadOf<T>(
  mutation: string,
  fields: ObjectFieldsShape<Types, Payload<T>>,
): ObjectRef<Types, Payload<T>> {
  const ref = builder.objectRef<Payload<T>>(`${mutation.charAt(0).toUpperCase()}${mutation.slice(1)}Payload`);
  ref.implement({
    description: `What \`${mutation}\` gives.`,
    fields: (t) => ({
      ...fields(t),
      userErrors: t.field({
        type: [UserErrorRef],
        description: 'Why it was refused. Empty if it was done.',
        resolve: (payload) => payload.userErrors,
      }),
    }),
  });
  return ref;
}

export async function mutate<T>({ loaders }: Context, work: () => Promise<T>, pathOf?: PathOf): Promise<Payload<T>> {
  try {
    return { ...(await work()), userErrors: [] };
  } catch (error) {
    return { userErrors: [problemOf(error, pathOf)] } as Payload<T>;
  } finally {
    loaders.clear();
  }
}
