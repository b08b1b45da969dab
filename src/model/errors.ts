import type { ZodType } from 'zod';

/** Each code with the HTTP status that REST gives it. GraphQL reports the same codes in `userErrors`. */
export const ERROR_STATUS = {
  INVALID_INPUT: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  NOT_FOUND: 404,
  CONFLICT: 409,
  TOO_LARGE: 413,
  NOT_FORKABLE: 422,
  UNKNOWN_MODEL: 422,
  UNSUPPORTED: 422,
  UNRECOGNIZED_FORMAT: 422,
  BUSY: 429,
  SUBSCRIBER_TOO_SLOW: 429,
  UNAVAILABLE: 503,
  QUOTA_EXCEEDED: 507,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/** An expected failure whose message is meant for the caller. */
export class UserError extends Error {
  override readonly name = 'UserError';
  readonly code: ErrorCode;
  /** The dotted path of the input at fault, in the REST body's terms. */
  readonly field: string | undefined;

  constructor(code: ErrorCode, message: string, field?: string) {
    super(message);
    this.code = code;
    this.field = field;
  }
}

export const invalidInput = (field: string, problem: string): UserError =>
  new UserError('INVALID_INPUT', `${field}: ${problem}`, field);

/** `field` is the input that named the run. */
export const noSuchRun = (runId: string, field?: string): UserError =>
  new UserError('NOT_FOUND', `${field === undefined ? 'There' : `${field}: there`} is no run "${runId}".`, field);

/** Parses input from outside. Throws a UserError that names the first field at fault; `what` names the whole. */
export function validate<T>(schema: ZodType<T>, input: unknown, what: string): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const path = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  const field = path.map(String).join('.') || undefined;
  throw new UserError('INVALID_INPUT', `${field ?? what}: ${issue?.message ?? 'is not valid'}`, field);
}

/** Goes by name: the gateway loads several copies of this module, so `instanceof` fails between them. */
export function isUserError(error: unknown): error is UserError {
  return error instanceof Error && error.name === 'UserError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}
