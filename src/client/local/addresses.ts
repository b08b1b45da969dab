// A service and its clients must read a folder's name and a host in the same way.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function expandHome(path: string): string {
  return resolve(/^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path);
}

export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || /^127(\.\d{1,3}){3}$/.test(host);
}
