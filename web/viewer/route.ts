import { createStore, useStore } from './store.ts';

export type Route =
  | { view: 'problems'; params: URLSearchParams }
  | { view: 'runs'; params: URLSearchParams }
  | { view: 'stats'; params: URLSearchParams }
  | { view: 'imported' }
  | { view: 'run'; id: string; params: URLSearchParams }
  | { view: 'compare'; a: string; b: string; params: URLSearchParams }
  | { view: 'sessions'; params: URLSearchParams }
  | { view: 'session'; id: string; params: URLSearchParams }
  | { view: 'experiments' }
  | { view: 'experiment'; id: string }
  | { view: 'unknown' };

const hash = createStore(location.hash);
addEventListener('hashchange', () => hash.set(location.hash));

export const runsLink = (params: Record<string, string> | URLSearchParams = {}): string =>
  `#/?${new URLSearchParams(params)}`.replace(/\?$/, '');

export const runLink = (id: string, checkpointId?: string): string =>
  `#/runs/${encodeURIComponent(id)}${checkpointId ? `?checkpoint=${encodeURIComponent(checkpointId)}` : ''}`;

export const compareLink = (a: string, b: string): string =>
  `#/compare/${encodeURIComponent(a)}/${encodeURIComponent(b)}`;

export const PROBLEMS_LINK = '#/problems';
export const STATS_LINK = '#/stats';
export const SESSIONS_LINK = '#/sessions';
export const EXPERIMENTS_LINK = '#/experiments';
export const IMPORTED_LINK = '#/imported';

export const experimentLink = (id: string): string => `${EXPERIMENTS_LINK}/${encodeURIComponent(id)}`;

export const sessionLink = (id: string, turnId?: string): string =>
  `${SESSIONS_LINK}/${encodeURIComponent(id)}${turnId ? `?turn=${encodeURIComponent(turnId)}` : ''}`;

export const withParams = (link: string, params: URLSearchParams): string => `${link}?${params}`.replace(/\?$/, '');

let lastList = runsLink();

/** The list that the user last saw, with its filters. */
export const listLink = (): string => lastList;

export function noteList(link: string): void {
  lastList = link;
}

export function go(link: string): void {
  location.hash = link;
}

/** For moves within a view, which the Back button should not retrace. */
export function replaceHash(link: string): void {
  hash.set(link);
  try {
    history.replaceState(null, '', link);
  } catch {
    // Safari throws when a held key makes too many calls. The view has moved all the same.
  }
}

function parse(text: string): Route {
  const [, path = '', query = ''] = /^#?\/?([^?]*)\??(.*)$/s.exec(text) ?? [];
  const params = new URLSearchParams(query);
  if (text === '') return { view: 'problems', params };
  try {
    const [view, a, b, ...more] = path.split('/').map(decodeURIComponent);
    if (!view || (view === 'runs' && !a)) return { view: 'runs', params };
    if (view === 'runs' && a && !b) return { view: 'run', id: a, params };
    if (view === 'compare' && a && b && more.length === 0) return { view, a, b, params };
    if ((view === 'problems' || view === 'stats' || view === 'sessions') && !a) return { view, params };
    if ((view === 'imported' || view === 'experiments') && !a) return { view };
    if (view === 'sessions' && a && !b) return { view: 'session', id: a, params };
    if (view === 'experiments' && a && !b) return { view: 'experiment', id: a };
  } catch {
    // A broken escape names no page.
  }
  return { view: 'unknown' };
}

export const useRoute = (): Route => parse(useStore(hash));
