import type { Context } from './command.ts';
import { accepted, EXIT, type ExitCode } from './errors.ts';
import type { RefusalFragment } from './generated/graphql.ts';
import { red } from './output/text.ts';
import { findRun } from './service/ids.ts';

/** Changes each named run. All are looked up first, so that a mistyped id changes nothing. */
export async function changeEachRun(
  { service, out, err, flags }: Context,
  typed: string[],
  done: string,
  change: (runId: string) => Promise<{ userErrors: RefusalFragment[] }>,
): Promise<ExitCode> {
  const runIds = new Set<string>();
  for (const name of typed) runIds.add(await findRun(service, name));
  const results: { id: string; error: string | null }[] = [];
  for (const id of runIds) {
    const { userErrors } = await change(id);
    if (userErrors[0]?.code === 'UNAUTHORIZED') accepted({ userErrors });
    const error = userErrors[0]?.message ?? null;
    results.push({ id, error });
    if (flags.json) continue;
    if (error) err.block(`${id}: ${error}`, red('error: '));
    else out.line(`${done} ${id}`);
  }
  if (flags.json) out.json(results);
  return results.some(({ error }) => error) ? EXIT.error : EXIT.ok;
}
