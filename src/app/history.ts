import type { HistoryProgress } from '../import/history.ts';
import { UserError } from '../model/errors.ts';
import { requireToken } from './caller.ts';
import type { AppContext } from './services.ts';

/** Unlike a file, the history is not the caller's own to give, so this needs the token. */
export function importHistory({ services: { history }, caller }: AppContext): HistoryProgress {
  requireToken(caller, "Importing the gateway's history");
  if (history) return history.start();
  throw new UserError('UNAVAILABLE', 'This service has no gateway, so it has no history. Import files instead.');
}

export const historyProgress = ({ services }: AppContext): HistoryProgress | undefined => services.history?.progress;
