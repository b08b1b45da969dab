import type { ReactNode } from 'react';
import { type ComparedStepFragment, type ValueChangeFragment, WholeValuesDocument } from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { useLoaded } from '../queries.ts';
import { TextButton } from '../ui/controls.tsx';
import { Pending } from '../ui/feedback.tsx';
import { TextChange, ValueChanges } from './changes.tsx';
import { wordHunks } from './word-hunks.ts';

const MAX_CHANGED_WORDS = 600;

/** The service cuts a long text down to its first difference, and marks the cut. */
const isCutShort = ({ kind, a, b }: ValueChangeFragment): boolean =>
  kind === 'CHANGED' && [a, b].some((value) => typeof value === 'string' && value.length > 500 && value.endsWith('…'));

interface WholeProps {
  of: 'arguments' | 'result';
  ids: string[];
  changes: readonly ValueChangeFragment[];
}

/** Two excerpts would hide the later changes, and differ at their ends where the texts do not. So the whole is compared. */
function WholeChange({ of, ids, changes }: WholeProps): ReactNode {
  const { data, error } = useLoaded(['whole change', of, ids], async (signal) => {
    const { nodes } = await request(WholeValuesDocument, { ids, ofArgs: of === 'arguments' }, signal);
    const [a = '', b = ''] = nodes.map((call) =>
      call?.__typename === 'ToolCall' ? (call.resultText ?? JSON.stringify(call.args)) : '',
    );
    return { hunks: a === b ? undefined : wordHunks(a, b, MAX_CHANGED_WORDS) };
  });
  if (!data) return <Pending error={error} />;
  if (data.hunks) return <TextChange label={of} hunks={data.hunks} mono />;
  return (
    <>
      {changes.map(({ path, a, b }) => (
        <div key={path} className="sides change">
          <div>
            <span className="change-label">{of + path.slice(1)}</span>
            <pre className="mono">{typeof a === 'string' ? a : JSON.stringify(a)}</pre>
          </div>
          <div>
            <span className="change-label">{of + path.slice(1)}</span>
            <pre className="mono">{typeof b === 'string' ? b : JSON.stringify(b)}</pre>
          </div>
        </div>
      ))}
      <p className="difference">
        These are excerpts from the first change on, and more may follow. Open a step to read all of it.
      </p>
    </>
  );
}

/** Loading every whole value of a long comparison would be slow, so only those of the current row are loaded. */
export function CallChanges({
  step,
  isCurrent,
  onChoose,
}: {
  step: ComparedStepFragment;
  isCurrent: boolean;
  onChoose(): void;
}): ReactNode {
  const ids = [step.a, step.b].flatMap((side) => side?.toolCall?.id ?? []);
  const show = (of: WholeProps['of'], changes: readonly ValueChangeFragment[]): ReactNode => {
    if (ids.length < 2 || !changes.some(isCutShort)) return <ValueChanges of={of} changes={changes} />;
    if (isCurrent) return <WholeChange of={of} ids={ids} changes={changes} />;
    return (
      <p className="alike">
        <TextButton onClick={onChoose}>Show the changes in the long {of}</TextButton>
      </p>
    );
  };
  return (
    <>
      {show('arguments', step.argsChanges)}
      {show('result', step.resultChanges)}
    </>
  );
}
