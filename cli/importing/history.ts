import { describeHistoryImport, followHistoryImport } from '../../src/client/imports.ts';
import type { Context } from '../command.ts';
import { EXIT, type ExitCode } from '../errors.ts';
import { count, progressBar } from '../output/format.ts';
import { cyan, dim, red } from '../output/text.ts';
import { WARNING } from '../views/status.ts';

export async function importHistory({ service, out, err, flags }: Context): Promise<ExitCode> {
  const progress = await followHistoryImport(service.request, ({ doneCount, sessionCount, importedTurnCount }) =>
    err.progress(
      sessionCount > 0 && cyan(progressBar(doneCount, sessionCount), ' '),
      `${doneCount}/${sessionCount} sessions  `,
      dim(count(importedTurnCount, 'turn')),
    ),
  ).finally(() => err.progress());
  const { warnings, error, failedCount, importedTurnCount } = progress;
  if (flags.json) out.json(progress);
  else out.block(describeHistoryImport(progress));
  for (const warning of warnings) err.block(warning, WARNING);
  if (error) err.block(error, red('error: '));
  if (!flags.json && importedTurnCount > 0) err.line(dim('Look at them with: ocdt runs'));
  return error || failedCount > 0 ? EXIT.error : EXIT.ok;
}
