import { fileURLToPath } from 'node:url';
import { styleText } from 'node:util';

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

/** A line for another terminal, after which the manual's commands work as they are written. */
export function aliasFor(storeDir: string): string {
  const main = fileURLToPath(new URL('../cli/main.ts', import.meta.url));
  return `alias ocdt='OCDT_STORE_DIR="${storeDir}" "${process.execPath}" "${main}"'`;
}
