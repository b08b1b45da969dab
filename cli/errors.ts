import { messageOf } from '../src/client/errors.ts';

export const EXIT = { ok: 0, differs: 1, error: 2 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** An expected failure. `code` is the service's, where it comes from there. */
export class CliError extends Error {
  override readonly name = 'CliError';
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

export const invalid = (message: string): CliError => new CliError('INVALID_INPUT', message);

/** Such as `ENOENT`. */
export const systemCodeOf = (error: unknown): string | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;

const FILE_PROBLEMS = new Map([
  ['ENOENT', 'there is no such file or folder'],
  ['EACCES', 'permission is denied'],
  ['EISDIR', 'it is a folder'],
  ['ENOSPC', 'the disk is full'],
]);

export function fileError(action: 'read' | 'write', path: string, error: unknown): CliError {
  const code = systemCodeOf(error) ?? 'ERROR';
  return new CliError(code, `Cannot ${action} ${path}: ${FILE_PROBLEMS.get(code) ?? messageOf(error)}.`);
}

/** Gives a payload that has no `userErrors`, and throws the first of them otherwise. */
export function accepted<Payload extends { userErrors: { code: string; message: string }[] }>(
  payload: Payload,
): Payload {
  const [refusal] = payload.userErrors;
  if (refusal) throw new CliError(refusal.code, refusal.message);
  return payload;
}
