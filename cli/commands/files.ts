import { isUtf8 } from 'node:buffer';
import { Option } from 'commander';
import { expandHome } from '../../src/client/local/addresses.ts';
import type { CommandSpec, Context } from '../command.ts';
import { CliError, invalid } from '../errors.ts';
import { isRestored, restore } from '../files/restore.ts';
import { listFiles, type Place, readAhead, readFile } from '../files/snapshot.ts';
import { FileEntryDocument, type ListedFileFragment } from '../generated/graphql.ts';
import { bytes, count, words } from '../output/format.ts';
import { printTable } from '../output/table.ts';
import { blue, dim, type Text, yellow } from '../output/text.ts';
import { existing, findTarget } from '../service/ids.ts';

/** What every answer says about the snapshot that it comes from. */
interface Origin {
  runId: string;
  checkpointId: string;
  index: number;
  exact: boolean;
  inexactReason: string | null;
}

const placeOf = ({ runId, index }: Origin): Place => ({ id: runId, index });

async function findFile(
  { service }: Context,
  typed: string,
  at: string | undefined,
  path: string,
): Promise<{ origin: Origin; entry: ListedFileFragment }> {
  const { runId, checkpoint: chosen } = await findTarget(service, typed, at);
  const { run } = await service.request(FileEntryDocument, { id: runId, index: chosen?.index ?? -1, path });
  const { checkpoint, noWorkspaceReason } = existing(run, runId);
  if (!checkpoint?.workspace) {
    const reason = noWorkspaceReason ?? 'They were not recorded, or did not come with the import.';
    throw new CliError('NOT_FOUND', `There are no files at that checkpoint. ${reason}`);
  }
  const { entry, exact, inexactReason } = checkpoint.workspace;
  if (!entry) throw new CliError('NOT_FOUND', `There is no "${path}" at checkpoint ${checkpoint.index}.`);
  if (entry.leftOutReason) {
    throw new CliError('NOT_FOUND', `"${entry.path}" was not recorded: ${words(entry.leftOutReason)}.`);
  }
  return { origin: { runId, checkpointId: checkpoint.id, index: checkpoint.index, exact, inexactReason }, entry };
}

function nameOf({ path, kind, target, leftOutReason }: ListedFileFragment): Text {
  if (leftOutReason) return dim(path, `  left out: ${words(leftOutReason)}`);
  if (kind === 'FOLDER') return blue(path, '/');
  return [path, target !== null && dim(' -> ', target)];
}

function printListing({ out, flags }: Context, origin: Origin, files: ListedFileFragment[]): void {
  if (flags.json) {
    out.json({ ...origin, files });
    return;
  }
  printTable(
    out,
    [
      { title: 'MODE', cell: ({ mode }) => dim(mode?.toString(8).padStart(3, '0')), dropOrder: 1 },
      { title: 'SIZE', cell: ({ size }) => size !== null && bytes(size), align: 'right' },
      { title: 'PATH', cell: nameOf },
    ],
    files,
  );
  if (files.length === 0) out.line(dim('The folder is empty.'));
}

async function printFile(
  { service, io, out, flags }: Context,
  origin: Origin,
  file: ListedFileFragment,
): Promise<void> {
  const data = await readFile(service, placeOf(origin), file.path);
  const text = isUtf8(data) && !data.includes(0) ? data.toString() : null;
  if (flags.json) {
    out.json({ ...origin, ...file, text, base64: text === null ? data.toString('base64') : null });
  } else if (!io.stdout.isTTY) {
    // A pipe or a file gets the exact bytes. Only a terminal acts on control characters.
    await new Promise((resolve) => io.stdout.write(data, resolve));
  } else if (text === null) {
    throw invalid(`"${file.path}" is not text. Send the output to a file, or use --restore.`);
  } else {
    await out.write(text.replaceAll('\r\n', '\n'));
  }
}

async function restoreFolder(context: Context, origin: Origin, under: string, folder: string): Promise<void> {
  const { service, out, flags } = context;
  const listing = await listFiles(service, placeOf(origin), under || '.');
  const all = listing.map(({ node }) => node);
  await restore(folder, under, all, readAhead(service, placeOf(origin), under || '.', listing));
  const restored = all.filter((file) => isRestored(file) && file.kind !== 'FOLDER').length;
  const notRestored = all.filter((file) => !isRestored(file)).map(({ path }) => path);
  if (flags.json) {
    out.json({ ...origin, folder, restored, notRestored });
    return;
  }
  out.line(`Restored ${count(restored, 'file')} into ${folder}`);
  if (notRestored.length > 0) out.block(dim('Not restored: ', notRestored.join(', ')));
}

export const files: CommandSpec<{ at?: string; restore?: string }> = {
  usage: 'files [run] [path]',
  summary: "List, print or restore the workspace's files as they were at a checkpoint",
  details:
    'A folder is listed, and a file is printed. The run is "last" unless one is named, and the checkpoint is its last.',
  examples: ['ocdt files last', 'ocdt files 3f2a src/price.js --at 4', 'ocdt files 3f2a --at 4 --restore ./before'],
  options: () => [
    new Option('--at <checkpoint>', 'the checkpoint, by its index or id; -1 is the last'),
    new Option('--restore <folder>', 'write the files into this folder, which must be new or empty'),
  ],
  async run(context, [typed = 'last', path = '.'], options) {
    const { origin, entry } = await findFile(context, typed, options.at, path);
    if (!origin.exact && !context.flags.json) {
      context.err.block(`The files may not have been exactly these. ${origin.inexactReason}`, yellow('warning: '));
    }
    if (options.restore !== undefined) {
      if (options.restore === '') throw invalid('--restore needs a folder.');
      if (entry.kind !== 'FOLDER')
        throw invalid(`"${entry.path}" is not a folder. Print it, and send the output to a file.`);
      await restoreFolder(context, origin, entry.path, expandHome(options.restore));
    } else if (entry.kind === 'FILE') {
      await printFile(context, origin, entry);
    } else if (entry.kind === 'FOLDER') {
      const listing = await listFiles(context.service, placeOf(origin), entry.path || '.');
      printListing(
        context,
        origin,
        listing.map(({ node }) => node),
      );
    } else {
      printListing(context, origin, [entry]);
    }
  },
};
