import type { ChildProcess } from 'node:child_process';
import type { ChatRequest } from '../../../src/app/chat/request.ts';
import { messageOf, UserError } from '../../../src/model/errors.ts';
import { backOffMs } from '../../../src/util/back-off.ts';
import type { Logger } from '../../../src/util/logger.ts';
import { EXIT_LIMIT_MS, HEARTBEAT_MS, type Losses, type Progress, type Setup } from '../protocol.ts';
import { outcomeOf } from '../remote-calls.ts';
import { Channel } from './channel.ts';
import type { PortServer } from './port-server.ts';
import { spawnDebugger } from './spawn.ts';
import { ToolWait } from './tool-wait.ts';

const LIMITS = {
  /** Events are dropped while this many bytes wait for the process. */
  backlogBytes: 64 * 2 ** 20,
  toolWaitMs: 500,
  heartbeatMs: HEARTBEAT_MS,
  /** A process that is silent for this many heartbeats hangs. They are counted, so that a laptop's sleep is no hang. */
  missedHeartbeats: 12,
  restart: { firstMs: 500, maxMs: 60_000 },
  /** A process that still reports after this long starts the back-off again. */
  stableMs: 60_000,
  /** How long the process outlives `detach`, since a reload cannot be told from the plugin's removal. */
  reloadMs: 60_000,
};
const MAX_DAMAGED_RUNS = 1000;

/** What a started service of the gateway gives the supervisor, until it stops. */
export interface Attachment {
  setup: Setup;
  ports: PortServer;
  logger: Logger;
  /** Called with what keeps the debugger from working, and with nothing once it works. */
  onHealth(problem: string | undefined): void;
}

/** Keeps one debugger process running for the gateway, through its crashes and through the plugin's reloads. */
export class Supervisor {
  readonly losses: Losses = { restarts: 0, lostEvents: 0, cutRuns: 0 };
  readonly #entry: string;
  readonly #storeFreed: Promise<void>;
  readonly #limits: typeof LIMITS;
  readonly #toolWait: ToolWait;
  /** The runs that have had events dropped, of which the process has not been told yet. */
  readonly #damagedRuns = new Set<string>();
  #isDropping = false;
  #channel = this.#newChannel();
  #attachment: Attachment | undefined;
  #process: ChildProcess | undefined;
  #restartTimer: NodeJS.Timeout | undefined;
  #reloadTimer: NodeJS.Timeout | undefined;
  #spawnedAt = 0;
  #failuresInARow = 0;
  #missedHeartbeats = 0;
  #ended: Promise<void> | undefined;

  /** `entry` is the file that the process runs. It starts after the `predecessor`, which has the store, has ended. */
  constructor(entry: string, limits: Partial<typeof LIMITS> = {}, predecessor?: Supervisor) {
    this.#storeFreed = predecessor?.end() ?? Promise.resolve();
    this.#entry = entry;
    this.#limits = { ...LIMITS, ...limits };
    this.#toolWait = new ToolWait(this.#limits.toolWaitMs);
  }

  get pid(): number | undefined {
    return this.#process?.pid;
  }

  /** What the process last reported. */
  get progress(): Progress {
    return this.#channel.progress;
  }

  get hasEnded(): boolean {
    return this.#ended !== undefined;
  }

  /** Does not wait for the process, since the host allows a service only 5 seconds to start. */
  attach(attachment: Attachment): void {
    clearTimeout(this.#reloadTimer);
    void this.#attachment?.ports.recall();
    this.#attachment = attachment;
    this.#channel.tell('start', attachment.setup);
    void this.#storeFreed.then(() => this.#spawn());
  }

  /** Settles when the forks' real calls have been ended. Events are still passed on. */
  async detach(attachment: Attachment): Promise<void> {
    if (this.#attachment !== attachment) return;
    this.#attachment = undefined;
    this.#channel.tell('stop');
    clearTimeout(this.#restartTimer);
    this.#reloadTimer = setTimeout(() => this.end(), this.#limits.reloadMs).unref();
    await attachment.ports.recall();
  }

  /** Has the process write what it holds and exit. The supervisor is of no use afterwards. */
  end(): Promise<void> {
    this.#ended ??= new Promise((resolve) => {
      const child = this.#process;
      clearTimeout(this.#restartTimer);
      clearTimeout(this.#reloadTimer);
      if (!child) return resolve();
      this.#channel.tell('end');
      const timer = setTimeout(() => child.kill('SIGKILL'), EXIT_LIMIT_MS).unref();
      child.once('exit', () => resolve(clearTimeout(timer)));
    });
    return this.#ended;
  }

  /** Copies the event, and never waits. `startsScan` marks one after which the run's tools wait for the workspace. */
  send(name: string, event: object, context: { runId?: string }, startsScan = false): void {
    if (this.#ended) return;
    const { runId } = context;
    if (this.#channel.backlog > this.#limits.backlogBytes) {
      if (!this.#isDropping) this.#attachment?.logger.warn('The debugger process is too far behind: events are lost.');
      this.#isDropping = true;
      this.#countDropped(runId);
      return;
    }
    try {
      this.#channel.sendEvent(name, event, context, startsScan);
    } catch (error) {
      this.#countDropped(runId);
      this.#tellLosses();
      throw error;
    }
    if (startsScan && runId !== undefined) this.#toolWait.modelCalled(runId, this.#channel.sent);
  }

  /** Sends the events that wait for company. */
  flush(): void {
    this.#channel.flush();
  }

  /** What a tool call of that run has to wait for, if anything. It is bounded, and never rejects. */
  beforeTool(runId: string): Promise<undefined> | undefined {
    this.flush();
    return this.#toolWait.wait(runId, this.#channel);
  }

  /** Undefined while there is no process to answer. */
  chat(request: ChatRequest): Promise<string> | undefined {
    return this.#process && this.#attachment ? this.#channel.chat(request) : undefined;
  }

  #countDropped(runId: string | undefined): void {
    this.losses.lostEvents += 1;
    if (runId !== undefined && this.#damagedRuns.size < MAX_DAMAGED_RUNS) this.#damagedRuns.add(runId);
  }

  #tellLosses(): void {
    this.#channel.tell('lost', { ...this.losses }, [...this.#damagedRuns]);
    this.#damagedRuns.clear();
    this.#isDropping = false;
  }

  #newChannel(): Channel {
    const channel: Channel = new Channel(
      {
        log: (level, message) => this.#attachment?.logger[level](message),
        health: (problem) => this.#attachment?.onHealth(problem),
        abort: (callId, index) => this.#attachment?.ports.abort(callId, index),
        callPort: (port, method, call) =>
          this.#attachment?.ports.call(port, method, call, (index, args) => channel.callBack(call.id, index, args)) ??
          outcomeOf(() => Promise.reject(new UserError('UNAVAILABLE', 'The gateway is stopping or reloading.'))),
      },
      (reported) => {
        if (reported) this.#missedHeartbeats = 0;
        if (reported && performance.now() - this.#spawnedAt > this.#limits.stableMs) this.#failuresInARow = 0;
        if (this.#isDropping && channel.backlog <= this.#limits.backlogBytes) this.#tellLosses();
        this.#toolWait.changed(reported);
      },
    );
    return channel;
  }

  #spawn(): void {
    if (this.#process || this.#ended) return;
    clearTimeout(this.#restartTimer);
    let child: ChildProcess;
    try {
      child = spawnDebugger(this.#entry);
    } catch (error) {
      this.#failed(`could not be started: ${messageOf(error)}`);
      return;
    }
    this.#process = child;
    this.#missedHeartbeats = 0;
    this.#spawnedAt = performance.now();
    let hangs = false;
    const watch = setInterval(() => {
      this.#missedHeartbeats += 1;
      // Long work at the start, such as a migration of the store, gets more time with each try.
      hangs ||= this.#missedHeartbeats > this.#limits.missedHeartbeats * 2 ** this.#failuresInARow;
      if (hangs) child.kill('SIGKILL');
    }, this.#limits.heartbeatMs).unref();
    const gone = (what: string): void => {
      if (this.#process !== child) return;
      clearInterval(watch);
      this.#process = undefined;
      this.#failed(hangs ? 'stopped answering, and was ended' : what);
    };
    child.on('error', (error) => void (child.pid === undefined && gone(`could not be started: ${error.message}`)));
    child.on('exit', (code, signal) => gone(signal ? `was ended by ${signal}` : `exited with code ${code}`));
    if (child.connected) this.#channel.connect(child);
  }

  #failed(what: string): void {
    const { sent, progress } = this.#channel;
    const attachment = this.#attachment;
    this.#channel.close();
    this.#toolWait.reset();
    void attachment?.ports.recall();
    if (this.#ended) return;

    const failure = `The debugger process ${what}.`;
    this.losses.restarts += 1;
    this.losses.lostEvents += sent - progress.handled;
    this.losses.cutRuns += progress.openRuns;
    this.losses.lastFailure = failure;
    this.#channel = this.#newChannel();
    this.#tellLosses();
    if (!attachment) return;

    this.#failuresInARow += 1;
    const delayMs = Math.round(backOffMs(this.#failuresInARow, this.#limits.restart));
    this.#channel.tell('start', attachment.setup);
    this.#restartTimer = setTimeout(() => this.#spawn(), delayMs).unref();
    attachment.logger.error(`${failure} It is started again in ${delayMs / 1000} s.`);
    attachment.onHealth(failure);
  }
}
