import { type ReactNode, useEffect, useState } from 'react';
import { RunsByIdDocument } from '../../generated/graphql.ts';
import { readNodes, request } from '../api.ts';
import { count } from '../format.ts';
import { useTitle } from '../hooks.ts';
import { IMPORTED_KEY } from '../import/import-files.ts';
import { useLoaded } from '../queries.ts';
import { IMPORTED_LINK, noteList, runsLink } from '../route.ts';
import { useKept } from '../tab-storage.ts';
import { TextButton } from '../ui/controls.tsx';
import { Pending } from '../ui/feedback.tsx';
import { PageHead } from '../ui/page-head.tsx';
import { nestForks } from './families.ts';
import { RunTable } from './run-table.tsx';

const PAGE = 100;

/** The runs of the files that this tab imported last. */
export function ImportedView(): ReactNode {
  const ids = useKept<string[]>(IMPORTED_KEY) ?? [];
  const [limit, setLimit] = useState(PAGE);
  const shown = ids.slice(0, limit);
  const { data, error } = useLoaded(
    ['imported runs', shown],
    (signal) => readNodes(shown, 'DebugRun', PAGE, (some) => request(RunsByIdDocument, { ids: some }, signal)),
    {
      watch: (id) => shown.includes(id),
    },
  );
  useEffect(() => noteList(IMPORTED_LINK), []);
  useTitle('Latest import');
  const more = ids.length > limit && <TextButton onClick={() => setLimit(limit + PAGE)}>Show more</TextButton>;
  return (
    <>
      <PageHead crumb={{ href: runsLink(), label: 'Runs' }} title="Latest import" meta="In the order of their files" />
      {data ? (
        <RunTable listKey={IMPORTED_LINK} rows={nestForks(data)} more={more}>
          <span>{count(ids.length, 'run')}</span>
        </RunTable>
      ) : (
        <Pending error={error} />
      )}
    </>
  );
}
