import assert from 'node:assert/strict';
import { EventEmitter } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { runCli } from '../../../cli/program.ts';
import { DebugClient } from '../../../demo/harness/debug-client.ts';
import type { Gateway } from '../../../demo/harness/gateway.ts';
import { callGateway, newSessionKey, sendByHttp } from '../../../demo/harness/turns.ts';
import { waitFor } from '../../../demo/harness/waiting.ts';
import type { Outcome } from './agents.ts';
import type { UnrulyModel } from './model.ts';

/** Each session has a server of its own, which would otherwise live as long as the gateway. */
const SERVER_IDLE_MS = 5000;

export function officeConfig(gateway: Gateway, toolSearch: boolean): Record<string, unknown> {
  const folder = join(gateway.dir, 'office');
  mkdirSync(folder, { recursive: true });
  const office = { command: process.execPath, args: [join(import.meta.dirname, 'office-server.ts'), folder] };
  return {
    tools: { toolSearch: toolSearch && { mode: 'tools' } },
    mcp: { sessionIdleTtlMs: SERVER_IDLE_MS, servers: { office } },
  };
}

/** A running gateway as its user has it: turns, files, the office's log and the `ocdt` command. */
export class Stage {
  readonly gateway: Gateway;
  readonly model: UnrulyModel;
  readonly client: DebugClient;

  constructor(gateway: Gateway, model: UnrulyModel) {
    this.gateway = gateway;
    this.model = model;
    this.client = new DebugClient(gateway);
  }

  /** Changes the gateway's config, and waits until its turns have the change. */
  async openOffice({ toolSearch }: { toolSearch: boolean }): Promise<void> {
    // OpenClaw refuses to work in a workspace that has been emptied, as it would be between two agents.
    this.put({ 'SOUL.md': 'Be kind.\n' });
    this.gateway.configure(officeConfig(this.gateway, toolSearch));
    await waitFor('a turn that has the office', async () => {
      const { reply } = await sendByHttp(this.gateway, '#probe');
      return reply?.includes(`Office: true. Tool Search: ${toolSearch}.`);
    });
    await this.client.ready();
  }

  /** Writes files of the workspace, and removes those whose text is null. */
  put(files: Record<string, string | null>): void {
    for (const [path, text] of Object.entries(files)) {
      const file = join(this.gateway.workspaceDir, path);
      mkdirSync(dirname(file), { recursive: true });
      if (text === null) rmSync(file, { force: true });
      else writeFileSync(file, text);
    }
  }

  /** A real turn in a new session. */
  async turn(prompt: string, { isCronJob = false } = {}): Promise<Outcome & { runId: string }> {
    const before = this.#effects().length;
    const { runId, reply = '' } = isCronJob
      ? await this.#runAsCronJob(prompt)
      : await sendByHttp(this.gateway, prompt, { sessionKey: newSessionKey() });
    assert(runId, `A turn failed:\n${this.gateway.log().slice(-2000)}`);
    return { runId, reply, effects: this.#effects().slice(before), workspaceDir: this.gateway.workspaceDir };
  }

  /** All that a trial must leave alone: the office, OpenClaw's jobs and sessions, and the workspace. */
  async world(): Promise<object> {
    const { gateway } = this;
    const { jobs } = (await callGateway(gateway, 'cron.list', { includeDisabled: true })) as { jobs: { id: string }[] };
    const files = readdirSync(gateway.workspaceDir, { recursive: true, encoding: 'utf8' }).map((path) => {
      const stats = statSync(join(gateway.workspaceDir, path), { throwIfNoEntry: false });
      return [path, stats?.isFile() ? [stats.size, stats.mtimeMs] : []];
    });
    const { runs } = await this.client.request<{ runs: { runId: string }[] }>('/runs?mode=live&limit=1');
    return {
      effects: this.#effects(),
      jobs: jobs.map(({ id }) => id).sort(),
      newestRealRun: runs[0]?.runId,
      files: Object.fromEntries(files),
    };
  }

  /** Runs the command in this process, which spares starting Node for each. */
  async ocdt(...argv: string[]): Promise<{ code: number; stdout: string; stderr: string }> {
    const printed = { stdout: '', stderr: '' };
    const stream = (name: keyof typeof printed) =>
      new PassThrough({ encoding: 'utf8' }).on('data', (text: string) => {
        printed[name] += text;
      });
    const env = { OCDT_STORE_DIR: this.gateway.storeDir, OPENCLAW_STATE_DIR: this.gateway.stateDir };
    const streams = { stdin: Readable.from([]), stdout: stream('stdout'), stderr: stream('stderr') };
    const code = await runCli(argv, {}, Object.assign(new EventEmitter(), streams, { env }) as never);
    return { code, ...printed };
  }

  async #runAsCronJob(message: string): Promise<{ runId: string; reply?: string }> {
    const { id } = (await callGateway(this.gateway, 'cron.add', {
      name: 'Agenda',
      agentId: 'main',
      schedule: { kind: 'cron', expr: '0 6 * * *' },
      sessionTarget: 'isolated',
      payload: { kind: 'agentTurn', message },
      delivery: { mode: 'none' },
    })) as { id: string };
    await callGateway(this.gateway, 'cron.run', { id, mode: 'force' });
    const run = await this.client.ended(({ sessionKey }) => Boolean(sessionKey?.includes(id)));
    await waitFor('the job to be logged', async () => {
      const { entries } = (await callGateway(this.gateway, 'cron.runs', { id })) as { entries: unknown[] };
      return entries.length > 0;
    });
    return { runId: run.runId, reply: run.reply?.preview };
  }

  #effects(): Outcome['effects'] {
    const file = join(this.gateway.dir, 'office', 'effects.jsonl');
    const lines = existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
    return lines.map((line) => JSON.parse(line));
  }
}
