import { EXPORT_TYPE, EXPORT_VERSIONS } from '../../export/format.ts';
import { pathMover } from '../../export/moved-paths.ts';
import { UserError } from '../../model/errors.ts';
import { ImportedFiles } from '../../workspace/transfer/imported-files.ts';
import type { AgentHome, Format, Row, RunSink, Verdict, Warnings } from '../format.ts';
import type { Spool } from '../read/spool.ts';
import { checkpointRow, contentRow, headerRow, linkRow, runRow } from './rows.ts';
import { type ExportedRun, RunCopier } from './run-copier.ts';
import { type ContentIndex, SharedContent } from './shared-content.ts';

interface ExportFile extends ContentIndex {
  runs: Map<string, ExportedRun>;
  /** The row of each file and folder of a workspace, by its number. */
  fileRows: Map<unknown, number>;
  isRedacted: boolean;
  hasFiles: boolean;
  hasEnded: boolean;
  workspacePaths: string[];
  savedAt?: number;
}

/** Our own exports. Several may follow one another in a file. */
export class ExportFormat implements Format {
  readonly #spool: Spool;
  readonly #warnings: Warnings;
  readonly #files: ExportFile[] = [];
  readonly #findHome: (() => Promise<AgentHome | undefined>) | undefined;
  #home: AgentHome | undefined;

  /** `findHome` is asked only if a file has a workspace in it. */
  constructor(spool: Spool, warnings: Warnings, findHome?: () => Promise<AgentHome | undefined>) {
    this.#findHome = findHome;
    this.#spool = spool;
    this.#warnings = warnings;
  }

  note(row: Row): Verdict | undefined {
    const { type, version, redacted, files } = row.value;
    if (type === EXPORT_TYPE) {
      if (!EXPORT_VERSIONS.includes(version)) {
        const found = typeof version === 'number' ? `format version ${version}` : 'no format version';
        const advice = `this version reads up to ${EXPORT_VERSIONS.at(-1)}. Upgrade @ocdb/plugin`;
        throw new UserError('UNSUPPORTED', `The export has ${found}, and ${advice}. Nothing was imported.`);
      }
      this.#files.push({
        rows: new Map(),
        links: new Map(),
        runs: new Map(),
        fileRows: new Map(),
        isRedacted: redacted === true,
        hasFiles: files === true,
        hasEnded: false,
        ...headerRow.parse(row.value),
      });
      return 'known';
    }
    const file = this.#files.at(-1);
    if (!file || file.hasEnded) return undefined;
    return add(file, row) ? 'known' : 'damaged';
  }

  async link(): Promise<void> {
    if (this.#files.some((file) => !file.hasEnded))
      this.#warnings.add('The export is cut short: its last line is missing.');
    if (this.#files.some(({ hasFiles }) => hasFiles)) this.#home = await this.#findHome?.();
  }

  async convert(sink: RunSink): Promise<void> {
    for (const file of this.#files) {
      const { hasFiles, workspacePaths, isRedacted, savedAt } = file;
      const home = hasFiles ? this.#home : undefined;
      const move = pathMover(home ? workspacePaths : [], home?.workspaceDir ?? '');
      const moved = { read: (row: number) => move(this.#spool.read(row)) };
      const content = new SharedContent(file, moved, sink);
      const files = hasFiles ? filesIn(file, moved, sink, home !== undefined) : undefined;
      const copier = new RunCopier({ sink, content, files, spool: this.#spool, isRedacted, savedAt, home });
      for (const run of file.runs.values()) await copier.copy(run);
    }
  }
}

function filesIn(
  { fileRows }: ExportFile,
  spool: Pick<Spool, 'read'>,
  sink: RunSink,
  isForAgent: boolean,
): ImportedFiles {
  return new ImportedFiles({
    row: (id) => {
      const row = fileRows.get(id);
      return row === undefined ? undefined : spool.read(row);
    },
    put: (objects) => sink.keepFiles(objects),
    isForAgent,
  });
}

/** False for a row that cannot be used. */
function add(file: ExportFile, { value, row }: Row): boolean {
  if (value.type === 'content') {
    const { data } = contentRow.safeParse(value);
    if (data) file.rows.set(data.id, row);
    return data !== undefined;
  }
  if (value.type === 'link') {
    const { data } = linkRow.safeParse(value);
    // A link can only follow one with a lower number, so no chain is a loop.
    if (!data || (data.parent ?? -1) >= data.id) return false;
    file.links.set(data.id, data);
    return true;
  }
  if (value.type === 'run') {
    const { data } = runRow.safeParse(value);
    if (data && !file.runs.has(data.runId)) file.runs.set(data.runId, { row, checkpoints: new Map() });
    return data !== undefined;
  }
  if (value.type === 'checkpoint') {
    const { data } = checkpointRow.safeParse(value);
    return data !== undefined && file.runs.get(data.runId)?.checkpoints.set(data.checkpointId, row) !== undefined;
  }
  if (value.type === 'file' || value.type === 'folder') {
    file.fileRows.set(value.id, row);
    return true;
  }
  file.hasEnded = value.type === 'end';
  return file.hasEnded;
}
