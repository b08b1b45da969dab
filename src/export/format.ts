import type { DebugRun } from '../model/run.ts';

/** The `type` of an export's first line. */
export const EXPORT_TYPE = 'ocdt-export';

/** A version is added when a reader of the one before would misread a file. */
export const EXPORT_VERSIONS: readonly unknown[] = [1, 2, 3];

/** An imported fork has no `fork` if its source was not in the file. */
const mayBeFork = (run: DebugRun): boolean => run.fork !== undefined || run.import?.format === 'export';

/**
 * Plain recordings have the first version, which every release reads. An earlier release would pass over what a fork's
 * answers rest on, and over why a file was left out.
 */
export const versionFor = (runs: readonly DebugRun[], hasFiles: boolean): number =>
  hasFiles || runs.some(mayBeFork) ? 3 : 1;
