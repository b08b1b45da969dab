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
