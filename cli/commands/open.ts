import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Option } from 'commander';
import { HOW_TO_AUTHORIZE } from '../advice.ts';
import type { CommandSpec } from '../command.ts';
import { systemCodeOf } from '../errors.ts';
import { dim } from '../output/text.ts';
import { findRun } from '../service/ids.ts';
import type { Service } from '../service/service.ts';
import { WARNING } from '../views/status.ts';

/** A launcher that fails does so at once. One that is still running after this is the browser itself. */
const LAUNCH_MS = 2000;

function launcherOf({ BROWSER }: NodeJS.ProcessEnv): [program: string, ...args: string[]] {
  if (BROWSER) return [BROWSER];
  if (process.platform === 'win32') return ['rundll32', 'url.dll,FileProtocolHandler'];
  return [process.platform === 'darwin' ? 'open' : 'xdg-open'];
}

async function launch(link: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const [program, ...args] = launcherOf(env);
  const child = spawn(program, [...args, link], { stdio: 'ignore', detached: true, env });
  const waiting = new AbortController();
  child.unref();
  try {
    const [code] = await Promise.race([once(child, 'exit'), sleep(LAUNCH_MS, [0], { signal: waiting.signal })]);
    return code === 0;
  } catch {
    return false;
  } finally {
    waiting.abort();
  }
}

async function ticketFrom(service: Service, sameUser: boolean): Promise<string | undefined> {
  try {
    const response = await service.rest(`/auth/tickets?sameUser=${sameUser}`, { method: 'POST' });
    return ((await response.json()) as { ticket: string }).ticket;
  } catch (error) {
    if (systemCodeOf(error) === 'UNAUTHORIZED') return undefined;
    throw error;
  }
}

export const open: CommandSpec<{ print?: boolean }> = {
  usage: 'open [run]',
  summary: 'Open the viewer in a browser, signed in',
  details: 'The link holds a ticket that works once, and never the token. BROWSER names the program to open it with.',
  examples: ['ocdt open', 'ocdt open last', 'ocdt open --print'],
  options: () => [new Option('--print', 'only print the link')],
  async run({ service, io, out, err, flags }, [typed], { print }) {
    const route = typed === undefined ? undefined : `/runs/${encodeURIComponent(await findRun(service, typed))}`;
    const to = route ? `&to=${encodeURIComponent(route)}` : '';
    const linkWith = (ticket: string | undefined): string =>
      `${service.url}/#${ticket ? `ticket=${encodeURIComponent(ticket)}${to}` : (route ?? '/problems')}`;
    const launches = !print && !flags.json;
    const ticket = await ticketFrom(service, launches);
    if (flags.json) return void out.json({ url: linkWith(ticket), signedIn: ticket !== undefined });
    if (!ticket) err.block(`With no token, the viewer is not signed in. ${HOW_TO_AUTHORIZE}`, WARNING);
    if (!launches) return void out.line(linkWith(ticket));
    if (await launch(linkWith(ticket), io.env)) return void out.line(`Opened ${service.url}`);
    err.block(dim('No browser could be started. Open this link:'));
    out.line(linkWith(await ticketFrom(service, false)));
  },
};
