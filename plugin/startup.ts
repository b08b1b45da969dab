import type { Services } from '../src/app/services.ts';
import { PLUGIN_ID } from '../src/client/product.ts';
import { type FindingMarker, startFindings } from '../src/findings/marker.ts';
import type { DebugServer } from '../src/http/server.ts';
import { messageOf, systemCodeOf } from '../src/model/errors.ts';
import { noteAppliedFix } from '../src/problems/applied-fixes.ts';
import type { CheckpointStore } from '../src/store/checkpoint-store.ts';
import { startRetention } from '../src/store/retention.ts';
import type { WorkspaceService } from '../src/workspace/service.ts';
import type { Environment } from './options.ts';

const RETRY_MS = 5000;

type Parts = Pick<Services, 'settings' | 'logger' | 'mirror' | 'otlp' | 'findings'> & {
  store: CheckpointStore;
  workspaces: Pick<WorkspaceService, 'start'>;
};

/** Opens the store and then the port, and keeps trying whichever fails: a disk is freed, or another process ends. */
export class Startup {
  /** The first try. */
  readonly ready: Promise<void>;
  readonly #services: Parts;
  readonly #server: DebugServer;
  readonly #onHealth: Environment['onHealth'];
  #timer: NodeJS.Timeout | undefined;
  #listening: Promise<void> | undefined;
  #stopRetention: (() => void) | undefined;
  #findings: FindingMarker | undefined;
  #followers: Promise<{ close(): Promise<void> }[]> | undefined;
  #lastProblem: string | undefined;
  #stopped = false;

  constructor(services: Parts, server: DebugServer, onHealth: Environment['onHealth']) {
    this.#onHealth = onHealth;
    this.#services = services;
    this.#server = server;
    this.ready = this.#try();
    // The failure is in the log, and a caller need not await this.
    this.ready.catch(() => {});
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    this.#stopRetention?.();
    await this.#findings?.close();
    await Promise.all((await this.#followers)?.map((follower) => follower.close()) ?? []);
    await this.#listening;
  }

  async #try(): Promise<void> {
    const { store, workspaces, settings, logger } = this.#services;
    try {
      await store.init();
    } catch (error) {
      this.#retry(`Nothing is recorded, because the store cannot be opened: ${messageOf(error)}`);
      throw error;
    }
    if (this.#stopped) return;
    this.#stopRetention ??= startRetention(store, settings.retention, logger, () =>
      this.#services.mirror?.copiedUpTo(),
    );
    this.#findings ??= startFindings(store, logger, (run) => noteAppliedFix(store, run));
    this.#services.findings = this.#findings;
    // In a fleet's database, the gateways have done the rest.
    if (!store.isFleet) {
      void workspaces.start();
      this.#followers ??= this.#startFollowers();
      await this.#followers;
      if (this.#stopped) return;
    }
    this.#listening = this.#listen();
    await this.#listening;
  }

  /** Each is loaded only if it is configured. */
  async #startFollowers(): Promise<{ close(): Promise<void> }[]> {
    const services = this.#services;
    const { store, settings, logger } = services;
    const serviceUrl = (): string => this.#server.url ?? `http://127.0.0.1:${settings.port}`;
    const mirror =
      settings.mirror && (await import('../src/followers/mirror/start.ts')).startMirror(store, settings.mirror, logger);
    const otlp =
      settings.otlp &&
      (await (await import('../src/followers/otlp/start.ts')).startOtlp(store, settings.otlp, serviceUrl, logger));
    services.mirror = mirror;
    services.otlp = otlp;
    return [mirror, otlp].filter((follower) => follower !== undefined);
  }

  async #listen(): Promise<void> {
    const { settings, logger } = this.#services;
    try {
      await this.#server.listen();
      logger.info(`The Debug Service is at ${this.#server.url}, and records to ${settings.storeDir}`);
      this.#onHealth?.(undefined);
    } catch (error) {
      const cause = systemCodeOf(error) === 'EADDRINUSE' ? `port ${settings.port} is in use` : messageOf(error);
      this.#retry(
        `The Debug Service cannot listen: ${cause}. Recording goes on. Free the port, or set another as ` +
          `plugins.entries.${PLUGIN_ID}.config.port in openclaw.json.`,
      );
    }
  }

  #retry(problem: string): void {
    if (this.#stopped) return;
    if (problem !== this.#lastProblem) {
      this.#services.logger.error(problem);
      this.#onHealth?.(problem);
    }
    this.#lastProblem = problem;
    this.#timer = setTimeout(() => this.#try().catch(() => {}), RETRY_MS).unref();
  }
}
