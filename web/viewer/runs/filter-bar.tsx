import { Search, X } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { GatewaysDocument } from '../../generated/graphql.ts';
import { useKeys } from '../hooks.ts';
import { everyRun, useRequest } from '../queries.ts';
import { useRecorder } from '../recorder.tsx';
import { replaceHash, withParams } from '../route.ts';
import { Select } from '../ui/controls.tsx';
import { chipsIn, chosen, FINDINGS, MODES, PERIODS, STATUSES } from './filter.ts';
import { MoreFilters } from './more-filters.tsx';
import { useToolNames } from './use-tool-names.ts';

/** `page` is the link of the view that the parameters belong to. */
export function setParam(page: string, params: URLSearchParams, name: string, value: string): void {
  const next = new URLSearchParams(params);
  if (value) next.set(name, value);
  else next.delete(name);
  replaceHash(withParams(page, next));
}

interface ControlProps {
  value: string;
  onChange(text: string): void;
}

export function SearchBox({ hint, value, onChange }: ControlProps & { hint: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => input.current?.focus() });
  return (
    <label className="search">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label="Search"
        placeholder={hint}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  );
}

function GatewaySelect({ value, onChange }: ControlProps): ReactNode {
  const { data } = useRequest(GatewaysDocument, {}, { watch: everyRun, pauseMs: 10_000, restFactor: 20 });
  const names = new Set(['', value, ...(data?.stats.groups.nodes ?? []).flatMap(({ key }) => key ?? [])]);
  const choices = [...names].sort().map((name) => [name, name || 'Any gateway'] as const);
  return <Select label="Gateway" choices={choices} value={value} onChange={onChange} />;
}

interface Props {
  page: string;
  params: URLSearchParams;
  search?: ReactNode;
  children: ReactNode;
}

export function FilterBar({ page, params, search, children }: Props): ReactNode {
  const isFleet = useRecorder()?.servesFleet;
  const tool = params.get('tool') ?? '';
  const tools = new Set(['', tool, ...(useToolNames() ?? [])]);
  const set = (name: string) => (value: string) => setParam(page, params, name, value);
  return (
    <div className="toolbar">
      {search}
      {isFleet && <GatewaySelect value={params.get('gateway') ?? ''} onChange={set('gateway')} />}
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
      {chipsIn(params).map(([name, text]) => (
        <button
          key={name}
          type="button"
          className="button chip"
          title="Remove this filter"
          onClick={() => set(name)('')}
        >
          <span className="clip">{text}</span>
          <X />
        </button>
      ))}
      <span className="grow" />
      {children}
    </div>
  );
}
