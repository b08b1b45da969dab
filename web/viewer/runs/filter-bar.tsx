import { Search, X } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { ToolNamesDocument } from '../../generated/graphql.ts';
import { useKeys } from '../hooks.ts';
import { everyRun, useRequest } from '../queries.ts';
import { replaceHash, withParams } from '../route.ts';
import { Select } from '../ui/controls.tsx';
import { CHIPS, chosen, FINDINGS, MODES, PERIODS, STATUSES } from './filter.ts';
import { MoreFilters } from './more-filters.tsx';

/** `page` is the link of the view that the parameters belong to. */
export function setParam(page: string, params: URLSearchParams, name: string, value: string): void {
  const next = new URLSearchParams(params);
  if (value) next.set(name, value);
  else next.delete(name);
  replaceHash(withParams(page, next));
}

export function SearchBox({ value, onChange }: { value: string; onChange(text: string): void }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => input.current?.focus() });
  return (
    <label className="search">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder="Search text, errors and run ids"
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  );
}

interface Props {
  page: string;
  params: URLSearchParams;
  search?: ReactNode;
  children: ReactNode;
}

export function FilterBar({ page, params, search, children }: Props): ReactNode {
  const { data } = useRequest(
    ToolNamesDocument,
    {},
    {
      watch: everyRun,
      pauseMs: 1000,
      restFactor: 10,
    },
  );
  const tool = params.get('tool') ?? '';
  const tools = new Set(['', tool, ...(data?.stats.tools.nodes ?? []).map(({ name }) => name)]);
  const set = (name: string) => (value: string) => setParam(page, params, name, value);
  return (
    <div className="toolbar">
      {search}
      <Select
        label="Status"
        choices={STATUSES}
        value={chosen(STATUSES, params.get('status'))}
        onChange={set('status')}
      />
      <Select label="Source" choices={MODES} value={chosen(MODES, params.get('mode'))} onChange={set('mode')} />
      <Select
        label="Tool"
        choices={[...tools].sort().map((name) => [name, name || 'Any tool'])}
        value={tool}
        onChange={set('tool')}
      />
      <Select label="Time" choices={PERIODS} value={chosen(PERIODS, params.get('hours'))} onChange={set('hours')} />
      <Select
        label="Finding"
        choices={FINDINGS}
        value={chosen(FINDINGS, params.get('finding'))}
        onChange={set('finding')}
      />
      <MoreFilters params={params} onChange={(name, value) => set(name)(value)} />
      {Object.entries(CHIPS).map(
        ([name, label]) =>
          params.get(name) && (
            <button
              key={name}
              type="button"
              className="button chip"
              title="Remove this filter"
              onClick={() => set(name)('')}
            >
              <span className="clip">
                {label}: {params.get(name)}
              </span>
              <X />
            </button>
          ),
      )}
      <span className="grow" />
      {children}
    </div>
  );
}
