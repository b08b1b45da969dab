import type { ReactNode } from 'react';
import { RunsDocument, SearchDocument } from '../../generated/graphql.ts';
import { useSettled, useTitle } from '../hooks.ts';
import { GraphiqlLink } from '../ui/controls.tsx';
import { filterOf, hidesHeartbeats } from './filter.ts';
import { FilterBar } from './filter-bar.tsx';
import { ImportButton } from './import.tsx';
import { RunList } from './run-list.tsx';
import { SearchHits } from './search-hits.tsx';

export function RunsView({ params }: { params: URLSearchParams }): ReactNode {
  const text = useSettled(params.get('q')?.trim() ?? '');
  const filter = filterOf(params);
  useTitle('Runs');
  return (
    <>
      <FilterBar params={params}>
        {text ? (
          <GraphiqlLink document={SearchDocument} variables={{ text, filter }} />
        ) : (
          <GraphiqlLink
            document={RunsDocument}
            variables={{ filter: { ...filter, hideHeartbeats: hidesHeartbeats(params) } }}
          />
        )}
        <ImportButton />
      </FilterBar>
      {text ? <SearchHits text={text} params={params} /> : <RunList params={params} />}
    </>
  );
}
