import { requireToken } from './caller.ts';
import type { AppContext } from './services.ts';

/** A ticket is traded for the token, so only a caller who has the token may get one. */
export function issueTicket({ caller }: AppContext, issue: () => Promise<string>): Promise<string> {
  requireToken(caller, 'A sign-in ticket');
  return issue();
}
