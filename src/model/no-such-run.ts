import { UserError } from './errors.ts';

/** `field` is the input that named the run. */
export const noSuchRun = (runId: string, field?: string): UserError =>
  new UserError('NOT_FOUND', `${field === undefined ? 'There' : `${field}: there`} is no run "${runId}".`, field);
