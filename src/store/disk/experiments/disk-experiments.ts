import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../../model/errors.ts';
import {
  EXPERIMENT_PREFIX,
  type Experiment,
  type Lookup,
  SERVICE_STOPPED,
  type Spending,
  type Trial,
} from '../../../model/experiment.ts';
import { isRecord, type JsonObject } from '../../../model/json.ts';
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER, replaceFile } from '../../../util/private-files.ts';
import type { ExperimentStore } from '../../contracts/experiments.ts';
import { isCurrent, RECORD_VERSION, upgradeExperiment, upgradeTrial } from '../../upgrade.ts';
import type { Extension, ExtensionHost } from '../extension.ts';

const DESCRIPTION = 'experiment.json';
const SPENDING = 'spending.json';
const TRIALS = 'trials.jsonl';
const LOOKUPS = 'lookups.jsonl';

function current<Stored>({ v: version, ...record }: JsonObject, upgrade: (old: Stored) => Stored): Stored {
  return isCurrent(version) ? (record as Stored) : upgrade(record as Stored);
}

const recordText = (record: object): string => JSON.stringify({ v: RECORD_VERSION, ...record });

function readLines<Stored>(path: string, upgrade: (old: Stored) => Stored): Stored[] {
  const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n') : [];
  return lines.flatMap((line) => {
    try {
      return line === '' ? [] : [current(JSON.parse(line), upgrade)];
    } catch {
      // A line that a kill or a full disk cut short.
      return [];
    }
  });
}

const readTrials = (path: string): Trial[] => readLines<Trial>(path, upgradeTrial);

/** The line break comes first, so that a torn line costs no other. */
function appendLine(path: string, record: object): void {
  appendFileSync(path, `\n${recordText(record)}`, { mode: OWNER_ONLY_FILE });
}

/** A folder for each experiment: its description and its spending, which are replaced whole, and its trials and look-ups, a line each. */
class DiskExperiments implements ExperimentStore, Extension {
  #deletionListener: ((runIds: readonly string[]) => void) | undefined;
  readonly #host: ExtensionHost;
  readonly #dir: string;
  readonly #sizes = new Map<string, number>();
  /** Whoever follows an experiment asks for its trials after each one. */
  readonly #recentTrials = new LRUCache<string, Trial[]>({ max: 32 });
  #loaded: Map<string, Experiment> | undefined;

  constructor(host: ExtensionHost) {
    this.#host = host;
    this.#dir = join(host.storeDir, '.store', 'experiments');
  }

  get bytes(): number {
    return this.#sizes.values().reduce((total, size) => total + size, 0);
  }

  async list(): Promise<Experiment[]> {
    return [...this.#experiments.values()].reverse();
  }

  async get(experimentId: string): Promise<Experiment | undefined> {
    return this.#experiments.get(experimentId);
  }

  async trials(experimentId: string): Promise<Trial[]> {
    if (!this.#experiments.has(experimentId)) return [];
    const trials = this.#recentTrials.get(experimentId) ?? readTrials(join(this.#dir, experimentId, TRIALS));
    this.#recentTrials.set(experimentId, trials);
    return [...trials];
  }

  async save(experiment: Experiment): Promise<void> {
    const { spending, ...description } = experiment;
    const { experimentId } = experiment;
    // One that is known changes in memory even if the disk is full, so that it is never shown as running for ever.
    if (this.#experiments.has(experimentId)) this.#experiments.set(experimentId, experiment);
    mkdirSync(join(this.#dir, experimentId), { recursive: true, mode: OWNER_ONLY_FOLDER });
    replaceFile(join(this.#dir, experimentId, SPENDING), `${JSON.stringify(spending)}\n`);
    replaceFile(join(this.#dir, experimentId, DESCRIPTION), `${recordText(description)}\n`);
    this.#experiments.set(experimentId, experiment);
    this.#measure(experimentId);
  }

  async saveSpending(experimentId: string, spending: Spending): Promise<void> {
    replaceFile(join(this.#dir, experimentId, SPENDING), `${JSON.stringify(spending)}\n`);
    const experiment = this.#experiments.get(experimentId);
    if (experiment) this.#experiments.set(experimentId, { ...experiment, spending });
  }

  async addTrial(experimentId: string, trial: Trial): Promise<void> {
    appendLine(join(this.#dir, experimentId, TRIALS), trial);
    this.#recentTrials.peek(experimentId)?.push(trial);
  }

  async lookups(experimentId: string): Promise<Lookup[]> {
    return readLines<Lookup>(join(this.#dir, experimentId, LOOKUPS), (lookup) => lookup);
  }

  async addLookup(experimentId: string, lookup: Lookup): Promise<void> {
    appendLine(join(this.#dir, experimentId, LOOKUPS), lookup);
  }

  async delete(experimentId: string): Promise<void> {
    if (!this.#experiments.has(experimentId)) return;
    rmSync(join(this.#dir, experimentId), { recursive: true, force: true });
    this.#experiments.delete(experimentId);
    this.#sizes.delete(experimentId);
    this.#recentTrials.delete(experimentId);
  }

  onRunsDeleted(listener: (runIds: readonly string[]) => void): void {
    this.#deletionListener = listener;
  }

  runsDeleted(runIds: readonly string[]): void {
    this.#deletionListener?.(runIds);
  }

  close(): void {}

  /** Oldest first. They are read before any is saved, so one that is running then was left so by an earlier process. */
  get #experiments(): Map<string, Experiment> {
    if (this.#loaded) return this.#loaded;
    const names = existsSync(this.#dir) ? readdirSync(this.#dir) : [];
    const found = names.filter((name) => name.startsWith(EXPERIMENT_PREFIX)).flatMap((name) => this.#read(name) ?? []);
    this.#loaded = new Map(found.sort((a, b) => a.createdAt - b.createdAt).map((each) => [each.experimentId, each]));
    return this.#loaded;
  }

  #read(experimentId: string): Experiment | undefined {
    try {
      const stored: unknown = JSON.parse(readFileSync(join(this.#dir, experimentId, DESCRIPTION), 'utf8'));
      if (!isRecord(stored) || stored.experimentId !== experimentId) throw new Error('it describes no such experiment');
      const folder = join(this.#dir, experimentId);
      const saved = existsSync(join(folder, SPENDING)) && {
        spending: JSON.parse(readFileSync(join(folder, SPENDING), 'utf8')),
      };
      const experiment = current<Experiment>({ ...stored, ...saved }, (old) =>
        upgradeExperiment(old, () => readTrials(join(folder, TRIALS))),
      );
      this.#measure(experimentId);
      return experiment.status === 'running'
        ? { ...experiment, status: 'interrupted', stopReason: SERVICE_STOPPED }
        : experiment;
    } catch (error) {
      this.#host.warn(`The experiment ${experimentId} was skipped: ${messageOf(error)}`);
      return undefined;
    }
  }

  #measure(experimentId: string): void {
    const sizeOf = (name: string): number =>
      statSync(join(this.#dir, experimentId, name), { throwIfNoEntry: false })?.size ?? 0;
    this.#sizes.set(experimentId, sizeOf(DESCRIPTION) + sizeOf(SPENDING) + sizeOf(TRIALS) + sizeOf(LOOKUPS));
  }
}

export const openExperiments = (host: ExtensionHost): DiskExperiments => new DiskExperiments(host);
