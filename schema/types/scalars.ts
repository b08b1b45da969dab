import { GraphQLError } from 'graphql';
import { builder } from '../builder.ts';

const ISO_TIME = /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

builder.scalarType('DateTime', {
  description: 'An ISO 8601 time with its zone, such as `2026-09-30T08:15:00.000Z`. A date alone is its start in UTC.',
  serialize: (time) => new Date(time).toISOString(),
  parseValue(value) {
    const time = typeof value === 'string' && ISO_TIME.test(value) ? Date.parse(value) : Number.NaN;
    if (Number.isNaN(time))
      throw new GraphQLError('A DateTime is an ISO 8601 time with its zone, such as "2026-09-30T08:15:00Z".');
    return time;
  },
});

builder.scalarType('Long', {
  description: 'A whole number that can pass 2^31. It is sent as a JSON number, exact up to 2^53.',
  serialize: (value) => Math.round(value),
  parseValue(value) {
    if (typeof value !== 'number' || !Number.isSafeInteger(value)) throw new GraphQLError('A Long is a whole number.');
    return value;
  },
});

builder.scalarType('JSON', {
  description: "Any JSON value. Only tool arguments, results and schemas, and a fork's config, have this type.",
  serialize: (value) => value,
  parseValue: (value) => value,
});
