import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { extname } from 'node:path';
import { UserError } from '../model/errors.ts';

/** The built pages lie in dist/web, whether this runs from dist/chunks or from src/http. */
const WEB_ROOT = new URL('../../dist/web/', import.meta.url);

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.svg': 'image/svg+xml',
  '.ttf': 'font/ttf',
  '.woff2': 'font/woff2',
};

const VIEWER_POLICY =
  "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data:; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** In the viewer no string can become markup. GraphiQL's editor writes its own styles, and runs workers. */
const POLICIES: Record<string, string> = {
  'index.html': `${VIEWER_POLICY}; style-src 'self'; font-src 'self'; require-trusted-types-for 'script'`,
  'graphiql.html': `${VIEWER_POLICY}; style-src 'self' 'unsafe-inline'; font-src 'self' data:; worker-src 'self' blob:`,
};

/** The built file that a request asks for, if it asks for one. */
export function staticFileOf({ method, headers }: IncomingMessage, path: string): string | undefined {
  if (method !== 'GET' && method !== 'HEAD') return undefined;
  if (path === '/') return 'index.html';
  if (path === '/graphql') return headers.accept?.includes('text/html') ? 'graphiql.html' : undefined;
  return /^\/assets\/\w[\w.-]*$/.test(path) ? path.slice(1) : undefined;
}

export async function sendStaticFile(response: ServerResponse, file: string): Promise<void> {
  const policy = POLICIES[file];
  const content = await readFile(new URL(file, WEB_ROOT)).catch(() => {
    const unbuilt =
      'This copy of the plugin was installed without its web pages. Install the npm package, or a folder after "npm run build".';
    throw new UserError('NOT_FOUND', policy ? unbuilt : `There is no file /${file}.`);
  });
  response.writeHead(200, {
    'content-type': TYPES[extname(file)] ?? 'application/octet-stream',
    'content-length': content.length,
    'content-security-policy': policy ?? VIEWER_POLICY,
    // An asset's name holds a hash of its content.
    'cache-control': policy ? 'no-store' : 'max-age=31536000, immutable',
  });
  response.end(content);
}
