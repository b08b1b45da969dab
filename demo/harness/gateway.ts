import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  closeSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { baseConfig, type Config, mergeConfig, PLUGIN_ID } from './config.ts';
import { OfflineNetwork } from './offline-network.ts';
import type { RuntimeSetup } from './runtime-setup.ts';
import { answers, freePort, waitFor } from './waiting.ts';

export const PROJECT_ROOT = join(import.meta.dirname, '..', '..');
const OPENCLAW = join(PROJECT_ROOT, 'node_modules', 'openclaw', 'openclaw.mjs');
const SOURCE_PATHS = ['openclaw.plugin.json', 'src', 'schema', 'plugin', 'cli'];
const START_LIMIT_MS = 600_000;

export interface GatewayOptions {
  modelUrl: string;
  /** Leave out for a gateway without the debugger. */
  plugin?: PluginSetup;
  /** Merged into `openclaw.json`. */
  config?: Config;
  /** The home folder, for gateways that share one. Each has its own scratch folder as home by default. */
  home?: string;
  /** Runs the agents on this runtime's real program. The gateway then has a network of its own, with only loopback. */
  runtime?: RuntimeSetup;
}

export interface PluginSetup {
  /** What `openclaw plugins install` takes; or a checkout, which needs no network, as it is built or as its source. */
  from: { install: string } | { folder: string } | { source: string };
  options?: Config;
}

/** One run of a fixture tool. */
export interface Mark {
  tool: string;
  args: Record<string, unknown>;
}

/** A real OpenClaw gateway that lives in a scratch folder, and ends when this process does. */
export class Gateway {
  readonly dir = mkdtempSync(join(tmpdir(), 'ocdt-gateway-'));
  readonly stateDir = join(this.dir, 'state');
  readonly workspaceDir = join(this.dir, 'workspace');
  readonly storeDir = join(this.dir, 'runs');
  readonly token = randomUUID();
  readonly url: string;
  /** Where the debugger listens, if it is there and its port was left alone. */
  readonly debugUrl: string;
  readonly #configFile = join(this.stateDir, 'openclaw.json');
  readonly #marksFile = join(this.dir, 'marks.jsonl');
  readonly #logFile = join(this.dir, 'gateway.log');
  readonly #disposed = new AbortController();
  readonly #options: GatewayOptions;
  #supervisor: ChildProcess | undefined;
  #network: OfflineNetwork | undefined;
  #prepared = false;

  /** Makes the scratch folder. Nothing runs until `start`. */
  static async create(options: GatewayOptions): Promise<Gateway> {
    const gateway = new Gateway(options, await freePort(), await freePort());
    if (options.runtime) await gateway.#useRuntime(options.runtime);
    return gateway;
  }

  private constructor(options: GatewayOptions, port: number, debugPort: number) {
    this.#options = options;
    this.url = `http://127.0.0.1:${port}`;
    this.debugUrl = `http://127.0.0.1:${debugPort}`;
    for (const folder of [this.stateDir, this.workspaceDir]) mkdirSync(folder);
    const { token, workspaceDir } = this;
    const base = baseConfig({ port, token, workspaceDir, modelUrl: options.modelUrl, marksFile: this.#marksFile });
    writeFileSync(this.#configFile, JSON.stringify(mergeConfig(base, options.config ?? {})));
  }

  get home(): string {
    return this.#options.home ?? this.dir;
  }

  get env(): NodeJS.ProcessEnv {
    const switches = ['DISABLE_BONJOUR', 'NO_AUTO_UPDATE', 'OFFLINE', 'SKIP_CHANNELS', 'SKIP_CRON', 'NO_RESPAWN'];
    // The user's own OpenClaw settings, provider keys and the test runner's flags all stay out.
    const inherited = Object.entries(process.env).filter(([name]) =>
      /^(npm_config_.*|(https?|no)_proxy|NODE_EXTRA_CA_CERTS|TMPDIR|LANG|TZ)$/i.test(name),
    );
    const { HOME = '', PATH = '' } = process.env;
    const { runtime } = this.#options;
    return {
      // Installing needs the user's registry and benefits from their cache.
      npm_config_userconfig: join(HOME, '.npmrc'),
      npm_config_cache: join(HOME, '.npm'),
      ...Object.fromEntries(inherited),
      ...Object.fromEntries(switches.map((name) => [`OPENCLAW_${name}`, '1'])),
      ...runtime?.env,
      PATH: [dirname(process.execPath), ...(runtime?.programs ?? []), PATH].join(delimiter),
      HOME: this.home,
      OPENCLAW_STATE_DIR: this.stateDir,
      NO_COLOR: '1',
    };
  }

  /** Installs the plugin the first time, starts the gateway and waits until it takes turns. */
  async start(): Promise<void> {
    if (!this.#prepared && this.#options.plugin) await this.#addPlugin(this.#options.plugin);
    this.#prepared = true;
    this.#disposed.signal.throwIfAborted();
    const log = openSync(this.#logFile, 'a');
    const command = [join(import.meta.dirname, 'supervisor.ts'), OPENCLAW, 'gateway', 'run'];
    const supervisor = spawn(...(this.#network?.server(command) ?? [process.execPath, command]), {
      cwd: this.dir,
      // Told that it has a supervisor, a gateway that fails to start ends at once, and starts no agent to repair itself.
      env: { ...this.env, OPENCLAW_SUPERVISOR_MODE: 'external' },
      detached: true,
      stdio: ['pipe', log, log],
    });
    closeSync(log);
    this.#supervisor = supervisor;
    const ready = () => {
      if (hasEnded(supervisor)) throw new Error(`The gateway ended while starting:\n${this.log().slice(-4000)}`);
      return answers(`${this.url}/readyz`);
    };
    await waitFor('the gateway to start', ready, START_LIMIT_MS);
  }

  async stop(): Promise<void> {
    const supervisor = this.#supervisor;
    if (!supervisor || hasEnded(supervisor)) return;
    supervisor.stdin?.end();
    await once(supervisor, 'exit');
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Stops the gateway and deletes its folder. */
  async dispose(): Promise<void> {
    this.#disposed.abort();
    await this.stop();
    this.#network?.close();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Runs the `openclaw` command against this gateway's state, and gives what it printed. */
  async openclaw(...args: string[]): Promise<string> {
    return this.run(process.execPath, OPENCLAW, ...args);
  }

  /** Installs a plugin. That needs the registry, so it is never done offline. */
  async install(source: string): Promise<void> {
    await this.#execute(process.execPath, [OPENCLAW, 'plugins', 'install', source, '--force', '--accept-capabilities']);
  }

  /** Runs a program with the gateway's environment and on its network, and gives what it printed. */
  run(program: string, ...args: string[]): Promise<string> {
    return this.#execute(...(this.#network?.client(program, args) ?? [program, args]));
  }

  /** Merges into `openclaw.json`. A running gateway notices by itself, a little later. */
  configure(extra: Config): void {
    const current = JSON.parse(readFileSync(this.#configFile, 'utf8'));
    writeFileSync(this.#configFile, JSON.stringify(mergeConfig(current, extra), null, 2));
  }

  /** The id of the debugger's process, while its service is up. */
  debuggerPid(): number {
    return JSON.parse(readFileSync(join(this.storeDir, '.service.json'), 'utf8')).pid;
  }

  marks(): Mark[] {
    const lines = readIfThere(this.#marksFile).split('\n').filter(Boolean);
    return lines.map((line) => JSON.parse(line));
  }

  log(): string {
    return readIfThere(this.#logFile);
  }

  async #execute(program: string, args: string[]): Promise<string> {
    const options = { cwd: this.dir, env: this.env, signal: this.#disposed.signal, maxBuffer: 2 ** 26 };
    const running = promisify(execFile)(program, args, options);
    running.child.stdin?.end();
    return (await running).stdout;
  }

  async #useRuntime(runtime: RuntimeSetup): Promise<void> {
    const { modelUrl, config = {} } = this.#options;
    this.#network = await OfflineNetwork.open(this.dir, { inside: [this.url, this.debugUrl], outside: [modelUrl] });
    await runtime.prepare(this, modelUrl);
    // The caller's settings win over the runtime's.
    this.configure(config);
  }

  /** OpenClaw cannot load a folder that it is itself installed in, as it is in a checkout. */
  #copyOfPackage(folder: string, paths?: string[]): string {
    const copy = join(this.dir, 'plugin');
    const { files } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as { files: string[] };
    for (const path of ['package.json', ...(paths ?? files)]) {
      cpSync(join(folder, path), join(copy, path), { recursive: true });
    }
    symlinkSync(join(folder, 'node_modules'), join(copy, 'node_modules'), 'junction');
    return copy;
  }

  async #addPlugin({ from, options }: PluginSetup): Promise<void> {
    if ('install' in from) await this.install(from.install);
    else {
      const copy = 'folder' in from ? this.#copyOfPackage(from.folder) : this.#copyOfPackage(from.source, SOURCE_PATHS);
      this.configure({ plugins: { load: { paths: [copy] } } });
    }
    const config = { port: Number(new URL(this.debugUrl).port), storeDir: this.storeDir, ...options };
    const entry = { enabled: true, hooks: { allowConversationAccess: true }, config };
    this.configure({ plugins: { allow: [PLUGIN_ID], entries: { [PLUGIN_ID]: entry } } });
  }
}

function hasEnded(child: ChildProcess): boolean {
  return child.exitCode !== null || child.signalCode !== null;
}

function readIfThere(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : '';
}
