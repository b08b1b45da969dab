import { randomBytes } from 'node:crypto';
import { Redactor } from '../../src/export/redaction/redactor.ts';
import { timed } from '../support/measure.ts';
import { figure, megabytes, type Row, table, verdict } from '../support/report.ts';

const random = (): string => randomBytes(16).toString('hex');
const lines = (count: number, line: () => string): string => Array.from({ length: count }, line).join('\n');

/** Each gives a text that grows with `count`. The last three hold no secret, but start a rule again and again. */
const TEXTS: Record<string, (count: number) => string> = {
  'Tokens with one prefix': (count) => lines(count, () => `sk-proj-${random()}`),
  'Passwords, all different': (count) => lines(count, () => `DB_PASSWORD=${random()}`),
  'Tokens in JSON text': (count) => JSON.stringify({ text: lines(count, () => `"token": "ghp_${random()}"`) }),
  'Source code': (count) => lines(count, () => 'const token = await keys.get(name);'),
  'Minified code': (count) => 'key:a,token:b(c),'.repeat(count * 2),
  'Addresses with no end': (count) => 'a://b:c/curl -----BEGIN PRIVATE KEY-----'.repeat(count),
};

async function hide(text: string): Promise<void> {
  const redactor = new Redactor();
  await redactor.learn(text);
  await redactor.finishLearning();
  redactor.redact(text);
}

/** The time that hiding secrets takes, for a text and for one ten times its size. */
export const redaction: Row = async ({ quick }) => {
  const count = quick ? 2000 : 20_000;
  const rows = [];
  let worst = 0;
  for (const [name, textOf] of Object.entries(TEXTS)) {
    const [small, large] = [textOf(count), textOf(count * 10)];
    await hide(textOf(count / 10));
    const { cpuMs: smallMs } = await timed(() => hide(small));
    const { cpuMs: largeMs } = await timed(() => hide(large));
    worst = Math.max(worst, largeMs / smallMs);
    rows.push([name, megabytes(small.length), figure(smallMs), figure(largeMs), figure(largeMs / smallMs)]);
  }
  table([`${figure(count)} of`, 'MB', 'CPU, ms', 'Ten times as many, ms', 'Ratio'], rows);
  verdict('Hiding the secrets of a text ten times the size', worst, 'at most', 12);
};
