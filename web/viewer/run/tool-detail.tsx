import { type ReactNode, useState } from 'react';
import { type MomentFragment as Moment, ToolCallDetailDocument } from '../../generated/graphql.ts';
import { CallFiles } from '../files/changed-files.tsx';
import type { EditTarget } from '../fork/draft.ts';
import { keyed } from '../format.ts';
import { useNode } from '../queries.ts';
import { TextButton } from '../ui/controls.tsx';
import { Callout, Pending, Section } from '../ui/feedback.tsx';
import { FIRST_PART, RecordedImage, Text } from '../ui/text.tsx';
import type { Step } from './steps.ts';

interface Props {
  step: Step;
  call: NonNullable<Step['toolCall']>;
  onFork(moment: Moment, edit: EditTarget): void;
}

export function ToolDetail({ step, call, onFork }: Props): ReactNode {
  const [wanted, setWanted] = useState({
    maxLength: FIRST_PART as number | null,
    withArgs: call.argsSize <= FIRST_PART,
    withImages: false,
  });
  const want = (more: Partial<typeof wanted>) => (): void => setWanted((last) => ({ ...last, ...more }));
  const { data, error } = useNode(ToolCallDetailDocument, { id: call.id, ...wanted }, 'ToolCall', {
    version: step.open,
  });
  if (!data) return <Pending error={error} />;
  const editButton = (kind: 'args' | 'result', boundary: Moment['boundary'], label: string): ReactNode => {
    const moment = step.moments.find((candidate) => candidate.boundary === boundary);
    return (
      moment?.forkable &&
      !call.parent && <TextButton onClick={() => onFork(moment, { kind, toolCallId: call.id })}>{label}</TextButton>
    );
  };
  return (
    <>
      {data.miss && <Callout tone="warn">No recorded result fits this call: {data.miss.difference}</Callout>}
      {data.basisNote && <Callout>{data.basisNote}</Callout>}
      {data.limit && <Callout tone="warn">This call hit a limit of the debugger's. {data.limit.message}</Callout>}
      {data.staleReason && <Callout tone="warn">This reused result may not be true here: {data.staleReason}</Callout>}
      {call.resultLost && (
        <Callout tone="warn">The imported file does not hold this result, so the call may have failed.</Callout>
      )}
      <Section title="Arguments" aside={editButton('args', 'BEFORE_TOOL_CALL', 'Edit arguments')}>
        {data.args === undefined ? (
          <Text text={call.argsPreview} size={call.argsSize} onMore={want({ withArgs: true })} />
        ) : (
          <Text text={JSON.stringify(data.args)} />
        )}
      </Section>
      {data.executedArgs != null && (
        <Section title="Arguments that it ran with">
          <Text text={JSON.stringify(data.executedArgs)} />
        </Section>
      )}
      <Section title={call.isError ? 'Error' : 'Result'} aside={editButton('result', 'AFTER_TOOL_CALL', 'Edit result')}>
        {data.resultText === null ? (
          <p className="faint">The tool has not answered.</p>
        ) : (
          <div className={step.failed ? 'failed' : undefined}>
            <Text text={data.resultText} size={data.resultSize} onMore={want({ maxLength: null })} />
          </div>
        )}
        {keyed(data.resultParts).map(
          ([key, part]) =>
            part.__typename === 'ImagePart' && (
              <RecordedImage key={key} {...part} onLoad={want({ withImages: true })} />
            ),
        )}
      </Section>
      <CallFiles id={call.id} isOpen={step.open} />
    </>
  );
}
