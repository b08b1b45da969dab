import type { Spend, Usage } from '../../src/model/usage.ts';
import { builder } from '../builder.ts';

export const UsageRef = builder.objectRef<Usage>('Usage').implement({
  description: 'Tokens, as the provider counted them.',
  fields: (t) => ({
    input: t.expose('input', { type: 'Long', description: 'Prompt tokens, without the cached ones.' }),
    output: t.expose('output', { type: 'Long', description: 'Generated tokens.' }),
    cacheRead: t.expose('cacheRead', { type: 'Long', description: 'Prompt tokens read from the cache.' }),
    cacheWrite: t.expose('cacheWrite', { type: 'Long', description: 'Prompt tokens written to the cache.' }),
    total: t.expose('total', { type: 'Long', description: 'The sum of the four.' }),
    cost: t.exposeFloat('cost', { nullable: true, description: 'In US dollars. Null where the host gave no figure.' }),
  }),
});

export const SpendRef = builder.objectRef<Spend>('Spend').implement({
  description: 'Tokens of every kind, and what they cost.',
  fields: (t) => ({
    tokens: t.expose('tokens', { type: 'Long', description: 'The tokens.' }),
    cost: t.exposeFloat('cost', { nullable: true, description: 'In US dollars. Null where the host gave no figure.' }),
  }),
});
