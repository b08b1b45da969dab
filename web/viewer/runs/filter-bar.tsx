import { Search, X } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { ToolNamesDocument } from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { useKeys } from '../hooks.ts';
import { replaceHash, runsLink } from '../route.ts';
import { Select } from '../ui/controls.tsx';
import { everyRun, useLoad } from '../use-load.ts';
import { CHIPS, chosen, MODES, PERIODS, STATUSES } from './filter.ts';

export function setParam(params: URLSearchParams, name: string, value: string): void {
  const next = new URLSearchParams(params);
  if (value) next.set(name, value);
  else next.delete(name);
  replaceHash(runsLink(next));
}

export function FilterBar({ params, children }: { params: URLSearchParams; children: ReactNode }): ReactNode {
  const search = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => search.current?.focus() });
  const { data } = useLoad('tools', (signal) => request(ToolNamesDocument, {}, signal), {
    watch: everyRun,
    pauseMs: 30_000,
  });
  const tool = params.get('tool') ?? '';
  const tools = new Set(['', tool, ...(data?.stats.tools.nodes ?? []).map(({ name }) => name)]);
  const set = (name: string) => (value: string) => setParam(params, name, value);
  return (
    <div className="toolbar">
      <label className="search">
        <Search />
        <input
          ref={search}
          type="search"
          aria-label="Search"
          placeholder="Search prompts, replies and tool calls"
          value={params.get('q') ?? ''}
          onChange={(event) => set('q')(event.target.value)}
        />
      </label>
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
