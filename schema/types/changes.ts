import type { ObjectRef } from '@pothos/core';
import type { Compared, DiffKind, JsonChange, TextDiff } from '../../src/diff/types.ts';
import { builder, type Types } from '../builder.ts';
import { enumOf, RunStatusEnum } from './enums.ts';

export const DiffKindEnum = enumOf<DiffKind>('DiffKind', 'How something in run B relates to run A.', {
  same: 'Alike in both.',
  changed: 'In both, but different.',
  added: 'In run B only.',
  removed: 'In run A only.',
});

function comparedOf<T>(
  name: string,
  what: string,
  type: 'Int' | 'Long' | 'String' | typeof RunStatusEnum,
  nullable = false,
): ObjectRef<Types, Compared<T>> {
  const ref = builder.objectRef<Compared<T>>(name);
  ref.implement({
    description: `${what} in each of two runs.`,
    fields: (t) => {
      const side = (key: 'a' | 'b') =>
        t.field({
          type,
          nullable,
          description: `In run ${key.toUpperCase()}.`,
          resolve: (compared) => compared[key] as never,
        });
      return {
        changed: t.boolean({ description: 'Whether the two differ.', resolve: (compared) => compared.changed }),
        a: side('a'),
        b: side('b'),
      };
    },
  });
  return ref;
}

export const ComparedStatus = comparedOf<string>('ComparedStatus', 'The status', RunStatusEnum);
export const ComparedCount = comparedOf<number>('ComparedCount', 'A count', 'Int');
export const ComparedTotal = comparedOf<number>('ComparedTotal', 'A total', 'Long');
export const ComparedName = comparedOf<string | undefined>('ComparedName', 'A name', 'String', true);

export const JsonChangeRef = builder.objectRef<JsonChange>('JsonChange').implement({
  description: "One value that differs in a tool's arguments or result. A large value is shortened.",
  fields: (t) => ({
    path: t.exposeString('path', { description: 'Where, such as `$.rows[0].total`.' }),
    kind: t.expose('kind', { type: DiffKindEnum, description: 'How it differs.' }),
    a: t.field({ type: 'JSON', nullable: true, description: 'The value in run A.', resolve: (change) => change.a }),
    b: t.field({ type: 'JSON', nullable: true, description: 'The value in run B.', resolve: (change) => change.b }),
  }),
});

const TextHunk = builder.objectRef<TextDiff['hunks'][number]>('TextHunk').implement({
  description: 'A stretch of text.',
  fields: (t) => ({
    kind: t.expose('kind', { type: DiffKindEnum, description: '`SAME`, `ADDED` or `REMOVED`.' }),
    text: t.exposeString('text', { description: 'The text.' }),
  }),
});

export const TextDiffRef = builder.objectRef<TextDiff>('TextDiff').implement({
  description: 'Two texts compared.',
  fields: (t) => ({
    changed: t.exposeBoolean('changed', { description: 'Whether the two differ.' }),
    hunks: t.expose('hunks', {
      type: [TextHunk],
      description: "Without the added ones they give run A's text, and without the removed ones run B's.",
    }),
  }),
});
