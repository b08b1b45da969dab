import { ClientError } from '../src/client/errors.ts';

/** The viewer and GraphiQL share the token through this entry, so that it is never in a URL. */
export const TOKEN_KEY = 'ocdt:token';

export const storedToken = (): string | undefined => localStorage.getItem(TOKEN_KEY) ?? undefined;
export const storeToken = (token: string): void => localStorage.setItem(TOKEN_KEY, token);
export const dropToken = (): void => localStorage.removeItem(TOKEN_KEY);

export const isRefusal = (error: unknown): boolean => error instanceof ClientError && error.code === 'UNAUTHORIZED';

/** `fetch` with the token. A stored token that the service refuses is dropped, and the request made again without it. */
export async function signedFetch(input: RequestInfo | URL, init?: RequestInit): Promise<Response> {
  const token = storedToken();
  const headers = new Headers(init?.headers);
  if (!token || headers.has('authorization')) return fetch(input, init);
  headers.set('authorization', `Bearer ${token}`);
  const response = await fetch(input, { ...init, headers });
  if (response.status !== 401) return response;
  if (storedToken() === token) dropToken();
  return fetch(input, init);
}
