import type { ZodType } from 'zod';
import { UserError } from './errors.ts';

/** Parses input from outside. Throws a UserError that names the first field at fault; `what` names the whole. */
export function validate<T>(schema: ZodType<T>, input: unknown, what: string): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const path = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
  const field = path.map(String).join('.') || undefined;
  throw new UserError('INVALID_INPUT', `${field ?? what}: ${issue?.message ?? 'is not valid'}`, field);
}
