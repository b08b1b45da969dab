import { mkdirSync } from 'node:fs';
import { createEndpoint } from '../schema/transport/endpoint.ts';
import { Chat } from '../src/app/chat/chat.ts';
import type { ChatRequest } from '../src/app/chat/request.ts';
import { BreakpointService } from '../src/breakpoints/service.ts';
import { MIB } from '../src/client/amounts.ts';
import { PLUGIN_ID, VERSION } from '../src/client/product.ts';
import { ExperimentService } from '../src/experiments/running/service.ts';
import { DebugContextEngine } from '../src/fork/context-engine.ts';
import { ForkEngine } from '../src/fork/fork-engine.ts';
import { ForkService } from '../src/fork/fork-service.ts';
import { LookupChoices } from '../src/fork/lookup-choices.ts';
import { ReplayProvider } from '../src/fork/replay-provider.ts';
import { createToolIntercept, type ToolIntercept } from '../src/fork/tool-intercept.ts';
import { describeOpenClawCall } from '../src/host/openclaw-calls.ts';
import { DebugServer } from '../src/http/server.ts';
import { HistoryImport } from '../src/import/history.ts';
import { LIMITS } from '../src/limits.ts';
import type { CaptureHooks } from '../src/recording/events.ts';
import { exclusionTest } from '../src/recording/exclusions.ts';
import { RecorderMonitor } from '../src/recording/monitor.ts';
import { Recorder, type RecordingSink } from '../src/recording/recorder.ts';
import { ReviewService } from '../src/review/service.ts';
import { SessionSearch } from '../src/sessions/search.ts';
import { resolveSettings } from '../src/settings.ts';
import { CheckpointStore } from '../src/store/checkpoint-store.ts';
import type { Backend } from '../src/store/contracts/store.ts';
import { defaultLogger, type Logger } from '../src/util/logger.ts';
import { OWNER_ONLY_FOLDER } from '../src/util/private-files.ts';
import { WorkspaceService } from '../src/workspace/service.ts';
import type { Environment, Options } from './options.ts';
import { Startup } from './startup.ts';

export interface Plugin {
  name: string;
  version: string;
  hooks: CaptureHooks;
  /** Ends the forks, writes what waits, and frees the port and the store. */
  close(): Promise<void>;
  /** Rejects if the store cannot be opened. A port in use is only logged: `_server.url` is then undefined. */
  _ready: Promise<void>;
  _store: CheckpointStore;
  _server: DebugServer;
  _replayProvider: ReplayProvider;
  _contextEngine: DebugContextEngine;
  _toolIntercept: ToolIntercept;
  _forkEngine: ForkEngine;
  /** @internal The reply to `/ocdt`, for a sender whom the host knows to be the owner. */
  _chat(request: ChatRequest): Promise<string>;
  /**
   * Ends the forks and frees the port, while recording goes on.
   * @internal
   */
  _stopServing(): Promise<void>;
  /** @internal */
  _recorder: Recorder;
}

/** Assembles the components and starts the service. Throws if an option is not valid. */
export function createPlugin(options?: Options): Plugin;
/** @internal */
export function createPlugin(options: Options | undefined, environment: Environment): Plugin;
export function createPlugin(options?: Options, environment: Environment = {}): Plugin {
  const settings = resolveSettings(options);
  const { logger = defaultLogger, monitor = new RecorderMonitor() } = environment;
  const { databaseUrl } = environment;
  // A fleet's database holds the conversations of many users.
  if (databaseUrl) settings.auth = 'all';
  const store = new CheckpointStore(
    { storeDir: settings.storeDir, maxRuns: settings.maxRuns, logger },
    databaseUrl ? () => openFleet(databaseUrl, settings.storeDir, logger) : undefined,
  );
  const { privatePaths, savedOptions } = environment;
  const workspaceSettings = {
    ...settings,
    get workspace() {
      return { ...settings.workspace, ...savedOptions?.exclusions.workspace };
    },
  };
  const workspaces = new WorkspaceService({
    store,
    settings: workspaceSettings,
    stateDir: privatePaths?.[0],
    privatePaths,
    logger,
  });
  const { tracker } = workspaces;
  // The store has a writer only once it is open.
  const sink: RecordingSink = {
    // Beside a gateway, each commit takes CPU from the user's turn. Only a run's end is worth one of its own.
    write: (write) => store.writer.write({ ...write, unhurried: !!environment.process && !write.patch?.endedAt }),
    has: (runId) => store.writer.has(runId),
  };
  const recorder = new Recorder({ sink, tracker, settings, monitor, logger });
  const replay = {
    forkEngine: new ForkEngine(store),
    replayProvider: new ReplayProvider(),
    contextEngine: new DebugContextEngine(),
  };
  const { model, tools, describeCall = describeOpenClawCall } = environment;
  const { maxConcurrentForks, forkQuotaMb } = settings;
  const breakpoints = new BreakpointService({
    holds: environment.holds,
    storedIdOf: (runId) => recorder.storedIdOf(runId),
  });
  const forks = new ForkService({
    ...replay,
    lookupChoices: new LookupChoices(settings.storeDir),
    store,
    host: { model, tools, describeCall },
    workspaces,
    breakpoints,
    maxConcurrentForks,
    forkQuotaMb,
    logger,
  });
  const experiments = new ExperimentService({ store, forks, workspaces, host: { model, tools, describeCall }, logger });
  const reviews = new ReviewService({
    store,
    model,
    isExcluded: (run) => exclusionTest(savedOptions?.exclusions ?? settings)(run),
  });
  const limits = { ...LIMITS, ...environment.limits };
  const history =
    environment.history &&
    new HistoryImport(store, environment.history, environment.tools, settings.importQuotaMb * MIB);
  const services = {
    store,
    search: new SessionSearch(store),
    host: { model, tools, describeCall },
    forks,
    breakpoints,
    experiments,
    reviews,
    history,
    workspaces,
    monitor,
    settings,
    limits,
    logger,
    process: environment.process,
    savedOptions,
  };
  const chat = new Chat(services);
  const server = new DebugServer(services, createEndpoint);
  const startup = new Startup(services, server, environment.onHealth);
  startup.ready.then(
    () => experiments.open(),
    () => {},
  );

  let stopped: Promise<void> | undefined;
  const stopServing = (): Promise<void> => {
    // The forks go first, so that a trial ends as interrupted, and not as cancelled by its experiment.
    stopped ??= Promise.all([
      forks.close(),
      experiments.close(),
      reviews.close(),
      history?.close(),
      startup.stop(),
    ]).then(() => {
      // After the forks, so that a paused one is not let go on its way out.
      breakpoints.close();
      return server.close();
    });
    return stopped;
  };
  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    recorder.close();
    try {
      await stopServing();
    } finally {
      await workspaces.close();
      await store.close();
    }
  };
  return {
    name: PLUGIN_ID,
    version: VERSION,
    hooks: recorder.hooks,
    close: () => {
      closed ??= close();
      return closed;
    },
    _ready: startup.ready,
    _store: store,
    _server: server,
    _replayProvider: replay.replayProvider,
    _contextEngine: replay.contextEngine,
    _toolIntercept: createToolIntercept(),
    _forkEngine: replay.forkEngine,
    _stopServing: stopServing,
    _chat: (request) => chat.answer(request),
    _recorder: recorder,
  };
}

/** Opens a fleet's database, and makes the folder for the token. Nobody else loads the driver. */
async function openFleet(url: string, folder: string, logger: Logger): Promise<Backend> {
  mkdirSync(folder, { recursive: true, mode: OWNER_ONLY_FOLDER });
  const { openPostgres } = await import('../src/store/postgres/postgres-backend.ts');
  return openPostgres(url, logger);
}
