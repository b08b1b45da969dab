import { Upload } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { RunsDocument, SearchDocument } from '../../generated/graphql.ts';
import { useSettled, useTitle } from '../hooks.ts';
import { ImportButton } from '../import/controls.tsx';
import { HistoryButton } from '../import/history-button.tsx';
import { noteList, runsLink } from '../route.ts';
import { GraphiqlLink, Select } from '../ui/controls.tsx';
import { filterOf, hidesHeartbeats, ORDERS, orderOf } from './filter.ts';
import { FilterBar, SearchBox, setParam } from './filter-bar.tsx';
import { RunList } from './run-list.tsx';
import { SearchHits } from './search-hits.tsx';

export function RunsView({ params }: { params: URLSearchParams }): ReactNode {
  const text = useSettled(params.get('q')?.trim() ?? '');
  const filter = filterOf(params);
  // Each list starts afresh, so that no rows of an earlier one stand under a new filter.
  const listKey = JSON.stringify([text, [...params].filter(([name]) => name !== 'q')]);
  const link = runsLink(params);
  useEffect(() => noteList(link), [link]);
  useTitle('Runs');
  return (
    <>
      <FilterBar
        page={runsLink()}
        params={params}
        search={
          <SearchBox
            hint="Search text, errors and ids"
            value={params.get('q') ?? ''}
            onChange={(typed) => setParam(runsLink(), params, 'q', typed)}
          />
        }
      >
        {!text && (
          <Select
            label="Order"
            choices={ORDERS}
            value={orderOf(params) ?? ''}
            onChange={(order) => setParam(runsLink(), params, 'sort', order)}
          />
        )}
        {text ? (
          <GraphiqlLink document={SearchDocument} variables={{ text, filter }} />
        ) : (
          <GraphiqlLink
            document={RunsDocument}
            variables={{ filter: { ...filter, hideHeartbeats: hidesHeartbeats(params) }, orderBy: orderOf(params) }}
          />
        )}
        <HistoryButton className="button">Import history</HistoryButton>
        <ImportButton className="button">
          <Upload /> Import
        </ImportButton>
      </FilterBar>
      {text ? (
        <SearchHits key={listKey} listKey={listKey} text={text} params={params} />
      ) : (
        <RunList key={listKey} listKey={listKey} params={params} />
      )}
    </>
  );
}
