/** Claude Code's `Read`, `Write` and `Edit`, on a fork's private copy and in the program's own words. */
import { readdir } from 'node:fs/promises';
import { dirname, extname, join, parse } from 'node:path';
import { afterEdit, numberedLines } from '../../../../src/host/claude-code-files.ts';
import {
  failure,
  findFile,
  type NativeResult,
  type NativeSession,
  type NativeTool,
  notPossible,
  readFound,
  rejection,
  sizeInWords,
  whereWeAre,
  wholePath,
  writeFound,
} from './native-call.ts';

const MAX_UNPAGED_BYTES = 256 * 1024;
/** About 25,000 tokens. The program has the provider count them, and gives a longer text in pages. */
const MAX_READ_LENGTH = 90_000;
/** The program shrinks a larger image. */
const MAX_IMAGE_BYTES = 3.75 * 1024 * 1024;
const IMAGE_TYPES: Record<string, string> = {
  '.png': 'png',
  '.jpg': 'jpeg',
  '.jpeg': 'jpeg',
  '.gif': 'gif',
  '.webp': 'webp',
};

export const IS_CURRENT = ' (file state is current in your context — no need to Read it back)';

/** The program points to a file of the same name with another ending. */
async function noSuchFile(session: NativeSession, path: string, at: string): Promise<string> {
  const names = await readdir(dirname(at)).catch(() => []);
  const similar = names.find((name) => parse(name).name === parse(path).name);
  const hint = similar === undefined ? '' : ` Did you mean ${join(dirname(path), similar)}?`;
  return `File does not exist. ${whereWeAre(session)}${hint}`;
}

export const read: NativeTool = async ({ file_path, offset = 1, limit, allow_large }, session) => {
  const path = wholePath(file_path, session);
  const ending = extname(path).toLowerCase();
  const { at, stats } = await findFile(session, path, 'read');
  if (!stats) return failure(await noSuchFile(session, path, at));
  if (stats.isDirectory()) return failure(`EISDIR: illegal operation on a directory, read '${path}'`);
  if (ending === '.pdf' || ending === '.ipynb') throw notPossible('read a PDF or a notebook as the program does');
  if (IMAGE_TYPES[ending]) {
    if (stats.size > MAX_IMAGE_BYTES) throw notPossible('shrink a large image as the program does');
    const data = (await readFound(at)).toString('base64');
    return { content: [{ type: 'image', data, mimeType: `image/${IMAGE_TYPES[ending]}` }] };
  }
  if (limit === undefined && !allow_large && stats.size > MAX_UNPAGED_BYTES) return tooLarge(stats.size);
  const bytes = await readFound(at);
  if (bytes.includes(0)) {
    return rejection(
      `This tool cannot read binary files. The file appears to be a binary ${ending} file. Use a skill for this file ` +
        'type if one is available, or a shell command or script that can read the format.',
    );
  }
  const content = numberedLines(bytes.toString(), Number(offset), limit === undefined ? undefined : Number(limit));
  if (content.length > MAX_READ_LENGTH) throw notPossible('tell where the program would end a page of so long a file');
  session.seen.add(path);
  return { content };
};

const tooLarge = (bytes: number): NativeResult =>
  failure(
    `File content (${sizeInWords(bytes)}) exceeds maximum allowed size (${sizeInWords(MAX_UNPAGED_BYTES)}). Use offset ` +
      'and limit parameters to read specific portions of the file, or search for specific content instead of reading ' +
      'the whole file. To read it anyway, up to what still fits in your context, call Read again with allow_large: ' +
      'true — only if you genuinely need all of it or the user asked for the whole file.',
  );

export const write: NativeTool = async ({ file_path, content }, session) => {
  const path = wholePath(file_path, session);
  const { at, stats } = await findFile(session, path, 'write');
  if (stats?.isDirectory()) {
    return rejection(
      `${file_path} is a directory, not a file. To create a file inside it, include the file name in file_path.`,
    );
  }
  await writeFound(session, at, String(content));
  session.seen.add(path);
  const done = stats
    ? `The file ${file_path} has been updated successfully.`
    : `File created successfully at: ${file_path}`;
  return { content: done + IS_CURRENT };
};

export const edit: NativeTool = async (args, session) => {
  const { file_path, old_string, new_string, replace_all } = args;
  const path = wholePath(file_path, session);
  const { at, stats } = await findFile(session, path, 'change');
  if (!stats && old_string !== '' && old_string !== new_string) return rejection(await noSuchFile(session, path, at));
  const edited = afterEdit(stats && (await readFound(at)).toString(), args);
  if ('problem' in edited) return rejection(edited.problem);
  await writeFound(session, at, edited.text);
  if (!stats) session.seen.add(path);
  const done = replace_all === true ? 'updated. All occurrences were successfully replaced.' : 'updated successfully.';
  return { content: `The file ${file_path} has been ${done}${session.seen.has(path) ? IS_CURRENT : ''}` };
};
