import { readFileSync } from 'node:fs';
import { getNamedType, isEnumType, parse, validate } from 'graphql';
import { auditServer } from 'graphql-http';
import { describe, expect, it } from 'vitest';
import { schema } from '../../schema/index.ts';
import { startService } from '../support/service.ts';

const types = Object.values(schema.getTypeMap()).filter((type) => !type.name.startsWith('__'));
const membersOf = (type) => (isEnumType(type) ? type.getValues() : Object.values(type.getFields?.() ?? {}));

describe('the schema', () => {
  it.each(['operations.graphql', 'added-operations.graphql'])('accepts every operation of %s', (file) => {
    expect(validate(schema, parse(readFileSync(new URL(file, import.meta.url), 'utf8')))).toEqual([]);
  });

  it('describes every type, field, argument and value', () => {
    const all = types.flatMap((type) => [
      type,
      ...membersOf(type).flatMap((member) => [member, ...(member.args ?? [])]),
    ]);
    expect(all.length).toBeGreaterThan(500);
    expect(all.filter((part) => !part.description).map((part) => part.name)).toEqual([]);
  });

  it('uses JSON only for tool arguments, results and schemas, and for what is passed on as input', () => {
    const fields = types
      .flatMap(membersOf)
      .filter((member) => member.type && getNamedType(member.type).name === 'JSON');
    expect(new Set(fields.map((field) => field.name))).toEqual(
      new Set(['config', 'expectation', 'tools', 'args', 'executedArgs', 'result', 'parameters', 'expect', 'a', 'b']),
    );
  });

  it('passes the whole graphql-http audit', async () => {
    const results = await auditServer({ url: `${(await startService()).url}/graphql` });
    expect(results.length).toBeGreaterThanOrEqual(60);
    expect(
      results.filter((result) => result.status !== 'ok').map((result) => `${result.name}: ${result.reason}`),
    ).toEqual([]);
  });
});
