import { type ErrorCode, isUserError } from '../../src/model/errors.ts';
import { builder } from '../builder.ts';
import { enumOf } from './enums.ts';

export interface Problem {
  code: ErrorCode;
  field: string[] | undefined;
  message: string;
}

const UserErrorCode = enumOf<Exclude<ErrorCode, 'FORBIDDEN' | 'SUBSCRIBER_TOO_SLOW'>>(
  'UserErrorCode',
  'The kind of an expected failure.',
  {
    INVALID_INPUT: 'An input is not valid.',
    UNAUTHORIZED: 'This needs the token.',
    NOT_FOUND: 'An id names nothing.',
    CONFLICT: 'The run is not in a state that allows this.',
    TOO_LARGE: 'An input is past a limit.',
    NOT_FORKABLE: 'No such fork can start at this checkpoint.',
    UNKNOWN_MODEL: 'The gateway cannot use this model.',
    UNSUPPORTED: 'This service cannot do that, or cannot do it safely.',
    UNRECOGNIZED_FORMAT: 'The content is of no kind that can be imported.',
    BUSY: 'Too much is running. Try again.',
    UNAVAILABLE: 'The store cannot do that now.',
    QUOTA_EXCEEDED: 'Imports have reached their quota.',
  },
);

export const UserErrorRef = builder.objectRef<Problem>('UserError').implement({
  description: 'An expected failure. Nothing was changed.',
  fields: (t) => ({
    code: t.field({
      type: UserErrorCode,
      description: 'Its kind.',
      resolve: ({ code }) => (code === 'FORBIDDEN' || code === 'SUBSCRIBER_TOO_SLOW' ? 'UNSUPPORTED' : code),
    }),
    field: t.exposeStringList('field', {
      nullable: true,
      description: 'The path to the input at fault, such as `["input", "checkpointId"]`.',
    }),
    message: t.exposeString('message', { description: 'The cause, and what to do.' }),
  }),
});

/** Turns a field as the service names it into a path under `input`. */
export type PathOf = (field: string) => string[];

/** Throws an error that is not an expected one. */
export function problemOf(error: unknown, pathOf: PathOf = (field) => field.split('.')): Problem {
  if (!isUserError(error)) throw error;
  const { code, field, message } = error;
  if (field === undefined) return { code, field, message };
  const path = pathOf(field);
  return {
    code,
    field: ['input', ...path],
    message: message.startsWith(`${field}: `) ? path.join('.') + message.slice(field.length) : message,
  };
}
