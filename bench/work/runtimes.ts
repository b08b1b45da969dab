import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { claudeCode, viaMcp } from '../../demo/harness/claude-code.ts';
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

/** The fixture's first turn, again and again under new ids. What a session has only once is left out of the later ones. */
function claudeTranscriptIn(folder: string): AddTurn {
  const fixture = gunzipSync(readFileSync(join(PROJECT_ROOT, 'test/import/fixtures/claude-code/session.jsonl.gz')));
  const lines = fixture.toString().split('\n');
  const first = lines.slice(0, lines.findIndex((line) => line.includes('"stop_reason":"end_turn"')) + 1);
  const later = first.filter((line) => !/"type":"(api-request-shape|prompt_snapshot)"/.test(line));
  const place: TranscriptPlace = { runtime: claudeCode.id, folder, sessionId: 'session' };
  mkdirSync(join(folder, 'project'), { recursive: true });
  let turns = 0;
  return (at) => {
    const prefix = String(turns).padStart(8, '0');
    const turn = (turns === 0 ? first : later)
      .join('\n')
      .replace(UUID, prefix)
      .replace(/"timestamp":"[^"]+"/g, `"timestamp":"${new Date(at).toISOString()}"`)
      .replace('"parentUuid":null', `"parentUuid":${JSON.stringify(place.lastRowId ?? null)}`);
    appendFileSync(join(folder, 'project', 'session.jsonl'), `${turn}\n`);
    turns += 1;
    place.lastRowId = JSON.parse(turn.slice(turn.lastIndexOf('\n'))).uuid;
    return { ...place };
  };
}

/** By the name that their rows begin with. */
export const BENCH_RUNTIMES: Record<string, BenchRuntime> = {
  claude: {
    setup: claudeCode,
    callTo: (name, args) => ({ name: viaMcp(name), args }),
    transcriptIn: claudeTranscriptIn,
  },
};
