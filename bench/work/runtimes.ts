import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { claudeCode, viaMcp } from '../../demo/harness/claude-code.ts';
import { codex } from '../../demo/harness/codex.ts';
import { PROJECT_ROOT } from '../../demo/harness/gateway.ts';
import type { RuntimeSetup } from '../../demo/harness/runtime-setup.ts';
import type { TranscriptPlace } from '../../plugin/openclaw/capture/host-events.ts';
import type { CallTo } from './turns.ts';

/** Appends a turn that begins at this time, and says where the runtime's reader finds it. */
export type AddTurn = (at: number) => TranscriptPlace;

export interface BenchRuntime {
  setup: RuntimeSetup;
  callTo: CallTo;
  /** Starts a transcript in the folder, which grows by a turn that the real program wrote. */
  transcriptIn(folder: string): AddTurn;
}

const UUID = /[\da-f]{8}(?=-[\da-f]{4}-)/g;

const linesOf = (fixture: string): string[] =>
  gunzipSync(readFileSync(join(PROJECT_ROOT, 'test/import/fixtures', fixture)))
    .toString()
    .split('\n');

/** A turn's lines, with ids of its own and this time. */
const restamped = (lines: string[], turn: number, at: number): string =>
  lines
    .join('\n')
    .replace(UUID, String(turn).padStart(8, '0'))
    .replace(/"timestamp":"[^"]+"/g, `"timestamp":"${new Date(at).toISOString()}"`);

/** The fixture's first turn, again and again under new ids. What a session has only once is left out of the later ones. */
function claudeTranscriptIn(folder: string): AddTurn {
  const lines = linesOf('claude-code/session.jsonl.gz');
  const first = lines.slice(0, lines.findIndex((line) => line.includes('"stop_reason":"end_turn"')) + 1);
  const later = first.filter((line) => !/"type":"(api-request-shape|prompt_snapshot)"/.test(line));
  const place: TranscriptPlace = { runtime: claudeCode.id, folder, sessionId: 'session' };
  mkdirSync(join(folder, 'project'), { recursive: true });
  let turns = 0;
  return (at) => {
    const turn = restamped(turns === 0 ? first : later, turns, at).replace(
      '"parentUuid":null',
      `"parentUuid":${JSON.stringify(place.lastRowId ?? null)}`,
    );
    appendFileSync(join(folder, 'project', 'session.jsonl'), `${turn}\n`);
    turns += 1;
    place.lastRowId = JSON.parse(turn.slice(turn.lastIndexOf('\n'))).uuid;
    return { ...place };
  };
}

/** The same for Codex, whose file lies in the folder of its first day. */
function codexTranscriptIn(folder: string): AddTurn {
  const [meta = '', ...lines] = linesOf('codex/rollout.jsonl.gz');
  const first = lines.slice(0, lines.findIndex((line) => line.includes('"type":"task_complete"')) + 1);
  const later = first.filter((line) => !/"role":"developer"|AGENTS\.md/.test(line));
  const { id, timestamp } = JSON.parse(meta).payload as { id: string; timestamp: string };
  const day = join(folder, ...timestamp.slice(0, 10).split('-'));
  mkdirSync(day, { recursive: true });
  let turns = 0;
  return (at) => {
    const turn = restamped(turns === 0 ? [meta, ...first] : later, turns, at);
    appendFileSync(join(day, `rollout-${id}.jsonl`), `${turn}\n`);
    turns += 1;
    return { runtime: codex.id, folder, sessionId: id };
  };
}

/** By the name that their rows begin with. */
export const BENCH_RUNTIMES: Record<string, BenchRuntime> = {
  claude: {
    setup: claudeCode,
    callTo: (name, args) => ({ name: viaMcp(name), args }),
    transcriptIn: claudeTranscriptIn,
  },
  codex: {
    setup: codex,
    callTo: (name, args) => ({ name, namespace: 'openclaw', args }),
    transcriptIn: codexTranscriptIn,
  },
};
