import { fileURLToPath } from 'node:url';
import { styleText } from 'node:util';
import type { Checkpoint } from '../src/model/checkpoint.ts';
import { toJson } from '../src/model/json.ts';
import { previewOf, requestedCalls, resultText, textOf } from '../src/model/message.ts';

const DETAIL_LENGTH = 90;
const TICK_MS = 2000;

export function heading(text: string): void {
  console.log(`\n${styleText('bold', text)}`);
}

export function say(text: string): void {
  console.log(text.replace(/^/gm, '  '));
}

/** Prints `label`, a dot every two seconds while `work` runs, and then the time that it took. */
export async function withProgress<T>(label: string, work: () => Promise<T>): Promise<T> {
  const startedAt = Date.now();
  process.stdout.write(`${label} `);
  const ticker = setInterval(() => process.stdout.write('.'), TICK_MS);
  try {
    return await work();
  } finally {
    clearInterval(ticker);
    console.log(styleText('dim', ` ${Math.round((Date.now() - startedAt) / 1000)} s`));
  }
}

export function showTimeline(checkpoints: Checkpoint[]): void {
  for (const checkpoint of checkpoints) {
    const { index, boundary } = checkpoint;
    const origin = checkpoint.basis === 'isolated' ? 'ISOLATED' : checkpoint.origin;
    const detail = previewOf(detailOf(checkpoint).replace(/\s+/g, ' '), DETAIL_LENGTH);
    say(
      `${String(index).padStart(2)}  ${boundary.padEnd(20)} ${styleText('dim', origin.padEnd(10))} ${detail}`.trimEnd(),
    );
  }
}

function detailOf({ boundary, toolName, args, result, output, prompt }: Checkpoint): string {
  if (boundary === 'before_tool_call') return `${toolName} ${toJson(args)}`;
  if (boundary === 'after_tool_call') return `${toolName} -> ${resultText(result)}`;
  if (boundary === 'after_model_call') return textOf(output) || `asks for ${requestedCalls(output).length} tools`;
  return textOf(prompt);
}

/** A line for another terminal, after which the manual's commands work as they are written. */
export function aliasFor(storeDir: string): string {
  const main = fileURLToPath(new URL('../cli/main.ts', import.meta.url));
  return `alias ocdt='OCDT_STORE_DIR="${storeDir}" "${process.execPath}" "${main}"'`;
}
