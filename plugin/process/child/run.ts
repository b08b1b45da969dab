import { createBirpc } from 'birpc';
import PQueue from 'p-queue';
import type { ProcessStatus } from '../../../src/app/status.ts';
import { PLUGIN_ID } from '../../../src/client/product.ts';
import { placeGateway } from '../../../src/gateways/placement.ts';
import { SavedOptions } from '../../../src/gateways/saved-options.ts';
import { messageOf } from '../../../src/model/errors.ts';
import { RecorderMonitor } from '../../../src/recording/monitor.ts';
import type { Logger } from '../../../src/util/logger.ts';
import { createPlugin } from '../../create-plugin.ts';
import { EventUnpacker } from '../event-packing.ts';
import {
  type ChildFunctions,
  type EventMessage,
  FAULT,
  type GatewayFunctions,
  HEARTBEAT_MS,
  type Setup,
} from '../protocol.ts';
import { Instances } from './instances.ts';
import { remotePorts } from './remote-ports.ts';
import { outliveBriefly } from './watchdog.ts';

/** Each report wakes the gateway, so events are confirmed together unless it asks otherwise. */
const REPORT_DELAY_MS = 250;

/** Reads the host's events, and records their runs. */
export interface EventRouter {
  receive(name: string, event: object, context: object): void;
  /** An event of that run was dropped. */
  lost(runId: string): void;
  /** Lets go of the steps that it holds back. */
  close(): void | Promise<void>;
}

type CreateRouter = (parts: {
  openRun: Instances['openRun'];
  onRunEnded(): void;
  monitor: RecorderMonitor;
  logger: Logger;
}) => EventRouter;

/** Makes this process the debugger of the gateway that started it, until that ends. */
export function runDebugger(createRouter: CreateRouter): void {
  const functions = {} as ChildFunctions;
  const gateway = createBirpc<GatewayFunctions, ChildFunctions>(functions, {
    // A write fails only when the gateway is gone, which the channel's end tells.
    post: (message) => process.send?.(message, () => {}),
    on: (receive) => void process.on('message', receive),
    eventNames: ['progress', 'log', 'health', 'abort'],
    timeout: -1,
  });
  // After the channel has closed these reject, and nobody is left to tell.
  const tell = (sending: Promise<unknown>): void => void sending.catch(() => {});
  const logger: Logger = {
    info: (message) => tell(gateway.log('info', message)),
    warn: (message) => tell(gateway.log('warn', message)),
    error: (message) => (process.connected ? tell(gateway.log('error', message)) : console.error(`[ocdt] ${message}`)),
  };
  const { ports, callBack } = remotePorts({
    callPort: gateway.callPort,
    abort: (callId, index) => tell(gateway.abort(callId, index)),
  });
  const monitor = new RecorderMonitor();
  const status: ProcessStatus = { pid: process.pid, restarts: 0, lostEvents: 0, cutRuns: 0 };
  const instances = new Instances(logger);
  const router = createRouter({
    openRun: (event) => instances.openRun(event),
    onRunEnded: () => void instances.closeUnused(),
    monitor,
    logger,
  });
  const unpacker = new EventUnpacker();
  const awaitedScans = new Set<string>();
  let handled = 0;

  let reportTimer: NodeJS.Timeout | undefined;
  const reportAfter = (scans: ReturnType<Instances['scans']>): void => {
    for (const [runId, over] of scans.filter(([id]) => !awaitedScans.has(id))) {
      awaitedScans.add(runId);
      void over.then(() => {
        awaitedScans.delete(runId);
        report();
      });
    }
  };
  const report = (): void => {
    clearTimeout(reportTimer);
    reportTimer = undefined;
    const scans = instances.scans();
    tell(gateway.progress({ handled, openRuns: instances.openRuns, scanning: scans.map(([runId]) => runId) }));
    reportAfter(scans);
  };
  const handle = (messages: EventMessage[]): void => {
    for (const { name, event, context } of messages) {
      handled += 1;
      const fields = unpacker.unpack(event);
      if (name === FAULT && 'message' in fields) monitor.fault(String(fields.message));
      else router.receive(name, fields, context);
    }
    reportTimer ??= setTimeout(report, REPORT_DELAY_MS);
    const asking = messages.findLast(({ confirm }) => confirm)?.context;
    if (!asking) return;
    const scans = instances.scans().filter(([runId]) => runId === asking.runId);
    if (scans.length > 0) reportAfter(scans);
    else report();
  };
  const onHealth = (problem: string | undefined): void => tell(gateway.health(problem));

  async function start({ options, stateDir, configFile, hostVersion, conversationAccess }: Setup): Promise<void> {
    monitor.hostVersion = hostVersion;
    monitor.conversationAccess = conversationAccess;
    const privatePaths = [stateDir, configFile];
    const savedOptions = new SavedOptions(options, { configFile, stateDir, pluginId: PLUGIN_ID });
    const host = { ...ports, logger, monitor, privatePaths, savedOptions, process: status, onHealth };
    try {
      await instances.stopServing();
      const settings = await placeGateway(options, stateDir, logger);
      await instances.replace(() => createPlugin(settings, host));
    } catch (error) {
      const problem = `Nothing is recorded, because the debugger could not start: ${messageOf(error)}`;
      logger.error(problem);
      onHealth(problem);
    }
  }

  // Starting and stopping take a while, and only then does an event have to wait.
  const changes = new PQueue({ concurrency: 1 });
  const logError = (error: unknown): void => logger.error(`The debugger process met an error: ${messageOf(error)}`);
  const inOrder =
    <Args extends unknown[]>(work: (...args: Args) => unknown) =>
    (...args: Args): void =>
      void changes.add(async () => work(...args)).catch(logError);
  const exit = inOrder(async () => {
    try {
      await router.close();
      await instances.close();
    } finally {
      process.exit();
    }
  });

  const end = (): void => {
    exit();
    // The forks are aborted first, so that they end as interrupted, and not as failed for want of an answer.
    setImmediate(() => gateway.$close(new Error('The gateway has stopped.')));
  };

  Object.assign(functions, {
    start: inOrder(start),
    events: (messages) => (changes.pending > 0 ? inOrder(handle) : handle)(messages),
    lost: inOrder((losses, runIds) => {
      Object.assign(status, losses);
      for (const runId of runIds) router.lost(runId);
    }),
    stop: inOrder(() => instances.stopServing()),
    end,
    // After the events that came before it, so that the turn which has just ended is known.
    chat: (request) => changes.onIdle().then(() => instances.chat(request)),
    callBack,
  } satisfies ChildFunctions);

  // The last messages are still on their way to the queue when the channel closes.
  process.on('disconnect', () => setImmediate(end));
  process.on('SIGTERM', end);
  // A terminal sends these to the gateway too, whose last turns are still to be recorded.
  for (const signal of ['SIGINT', 'SIGHUP']) process.on(signal, () => {});
  process.stderr.on('error', () => {});
  outliveBriefly(Number(process.argv[2]));
  setInterval(report, HEARTBEAT_MS);
  report();
  if (!process.connected) end();
}
