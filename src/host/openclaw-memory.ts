/** OpenClaw's memory tools read the real workspace even from a private copy, so a fork works out their results itself. */
import { isRecord, type JsonObject, parseJson } from '../model/json.ts';
import type { CallTraits, TextFiles } from './contract.ts';

type Answer = NonNullable<CallTraits['resultFrom']>;

// The host's defaults.
const EXCERPT = { lines: 120, characters: 12_000 };
const CHUNK_LENGTH = 1600;
const SNIPPET_LENGTH = 700;
const MAX_RESULTS = 6;

const MEMORY_FILE = /^(MEMORY\.md|memory\.md|USER\.md|memory\/.+\.md)$/;
const CITATION = /\n\nSource: .*$/;
const COMMON_WORDS = new Set(
  'a an and are at do for from how i in is it my of on or the to was what when with'.split(' '),
);
const SEGMENTER = new Intl.Segmenter(undefined, { granularity: 'word' });

interface Chunk {
  path: string;
  startLine: number;
  endLine: number;
  text: string;
}

const asResult = (value: object): string => JSON.stringify(value, null, 2);
const countOr = (value: unknown, fallback: number): number =>
  typeof value === 'number' && value >= 1 ? value : fallback;
const linesOf = (text: string): string[] => text.replace(/\n$/, '').split('\n');

export function memoryGet({ path, from, lines, corpus }: JsonObject): Answer | undefined {
  if (typeof path !== 'string' || !MEMORY_FILE.test(path) || corpus === 'wiki') return undefined;
  return async (files) => {
    const text = await files.text(path);
    if (text === undefined) return asResult({ status: 'not_found', text: '', path });
    const start = countOr(from, 1);
    const rest = linesOf(text).slice(start - 1);
    const taken = rest.slice(0, countOr(lines, EXCERPT.lines));
    while (taken.length > 1 && taken.join('\n').length > EXCERPT.characters) taken.pop();
    const nextFrom = taken.length < rest.length ? start + taken.length : undefined;
    const more = nextFrom ? `\n\n[More content available. Use from=${nextFrom} to continue.]` : '';
    const excerpt = taken.join('\n').slice(0, EXCERPT.characters) + more;
    const truncated = nextFrom && true;
    return asResult({ status: 'ok', text: excerpt, path, from: start, lines: taken.length, truncated, nextFrom });
  };
}

/**
 * The host may search by meaning, which takes its index. So what it found stays found, with the text that now stands
 * there, and text that it never saw is searched by its words.
 */
export function memorySearch({ query, maxResults, corpus }: JsonObject): Answer | undefined {
  if (typeof query !== 'string' || corpus === 'wiki' || corpus === 'sessions') return undefined;
  const asked = wordsOf(query);
  return async (files, recorded) => {
    const parsed = recorded && parseJson(recorded.result);
    const earlier = isRecord(parsed) && Array.isArray(parsed.results) ? parsed : undefined;
    // The search was not working, and other files would not make it work.
    if (recorded && (!earlier || earlier.unavailable || earlier.disabled)) return recorded.result;
    const hits = ((earlier?.results ?? []) as unknown[]).filter(isRecord);
    const known = recorded ? await chunksOf(recorded.files) : [];
    const chunks = await chunksOf(files);
    const [wasThere, isThere] = [known, chunks].map((all) => new Set(all.map(identityOf)));
    const fresh = new Set(chunks.filter((chunk) => !wasThere?.has(identityOf(chunk))));
    const gone = known.filter((chunk) => !isThere?.has(identityOf(chunk)));
    if (recorded && fresh.size + gone.length === 0) return recorded.result;
    const cites = earlier?.citations !== 'off' && hits.every(({ snippet }) => CITATION.test(String(snippet)));

    const kept = hits.flatMap((hit) => {
      const isOutdated = gone.some(
        ({ path, startLine, endLine }) =>
          path === hit.path && startLine <= Number(hit.endLine) && endLine >= Number(hit.startLine),
      );
      if (!isOutdated) return [hit];
      const found = wordsOf(String(hit.snippet).replace(CITATION, ''));
      const inFile = chunks.filter(({ path }) => path === hit.path);
      const [successor] = ranked(inFile, found);
      if (successor) fresh.delete(successor.chunk);
      return successor ? [{ ...hit, ...hitOf(successor.chunk, cites) }] : [];
    });
    const added = ranked([...fresh], asked).map(({ chunk, score }) => ({ ...hitOf(chunk, cites), score }));
    const results = [...kept, ...added].sort((a, b) => Number(b.score) - Number(a.score));
    return asResult({ ...earlier, results: results.slice(0, Math.max(hits.length, countOr(maxResults, MAX_RESULTS))) });
  };
}

const identityOf = ({ path, text }: Chunk): string => `${path}\n${text}`;

function hitOf({ path, startLine, endLine, text }: Chunk, cites: boolean): JsonObject {
  const citation = cites ? `${path}#L${startLine}${endLine > startLine ? `-L${endLine}` : ''}` : undefined;
  const start = text.slice(0, SNIPPET_LENGTH);
  const snippet = citation ? `${start.trimEnd()}\n\nSource: ${citation}` : start;
  return { path, startLine, endLine, snippet, source: 'memory', corpus: 'memory', citation };
}

function wordsOf(text: string): Set<string> {
  const words = [...SEGMENTER.segment(text.toLowerCase())].flatMap((part) => (part.isWordLike ? part.segment : []));
  return new Set(words.filter((word) => !COMMON_WORDS.has(word)).map((word) => word.replace(/(?<=...)s$/, '')));
}

/** Those that have any of the words, by the share of them that they have. */
function ranked(chunks: Chunk[], words: Set<string>): { chunk: Chunk; score: number }[] {
  return chunks
    .map((chunk) => ({ chunk, score: wordsOf(chunk.text).intersection(words).size / words.size }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
}

async function chunksOf(files: TextFiles): Promise<Chunk[]> {
  const chunks: Chunk[] = [];
  for (const path of ['MEMORY.md', 'memory.md', 'USER.md', ...(await files.under('memory'))]) {
    const text = MEMORY_FILE.test(path) ? await files.text(path) : undefined;
    let open: Chunk | undefined;
    for (const [at, line] of (text ? text.split('\n') : []).entries()) {
      if (open && open.text.length + line.length < CHUNK_LENGTH) {
        open.text += `\n${line}`;
        open.endLine = at + 1;
        continue;
      }
      open = { path, startLine: at + 1, endLine: at + 1, text: line };
      chunks.push(open);
    }
  }
  return chunks;
}
