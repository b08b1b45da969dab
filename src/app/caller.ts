import { UserError } from '../model/errors.ts';

export const HOW_TO_SEND_TOKEN =
  'Send the token (the file .token in the store\'s folder) as "Authorization: Bearer <token>".';

export interface Caller {
  /** Real tool calls, live model calls, files' contents, and every change but an import or a fork with no effects. */
  mayCauseEffects: boolean;
}

/** `action` begins the refusal's sentence, as "Deleting a run" does. */
export function requireToken(caller: Caller, action: string): void {
  if (!caller.mayCauseEffects) throw new UserError('UNAUTHORIZED', `${action} needs the token. ${HOW_TO_SEND_TOKEN}`);
}

/** A ticket is traded for the token, so only a caller who has the token may get one. */
export function issueTicket(caller: Caller, issue: () => Promise<string>): Promise<string> {
  requireToken(caller, 'A sign-in ticket');
  return issue();
}
