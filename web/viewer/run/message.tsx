import { Wrench } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type MessageBodyFragment, ModelOutputDocument } from '../../generated/graphql.ts';
import { keyed } from '../format.ts';
import { useNode } from '../queries.ts';
import { Pending, Section } from '../ui/feedback.tsx';
import { FIRST_PART, RecordedImage, Text } from '../ui/text.tsx';

export const IN_PART = { maxLength: FIRST_PART, withImages: false };
export const IN_FULL = { maxLength: null, withImages: true };

function CallPart({ toolName, args }: { toolName: string; args: unknown }): ReactNode {
  const [whole, setWhole] = useState(false);
  const text = JSON.stringify(args);
  return (
    <div className="call-part">
      <span className="line mono">
        <Wrench className="step-icon tool" /> {toolName}
      </span>
      <Text text={whole ? text : text.slice(0, FIRST_PART)} size={text.length} onMore={() => setWhole(true)} />
    </div>
  );
}

export function MessageParts({ message, onMore }: { message: MessageBodyFragment; onMore(): void }): ReactNode {
  const isResult = message.role === 'toolResult';
  if (message.parts.length === 0) return <p className="faint">{message.preview || '(empty)'}</p>;
  return keyed(message.parts).map(([key, part]): ReactNode => {
    if (part.__typename === 'TextPart') return <Text key={key} {...part} prose={!isResult} onMore={onMore} />;
    if (part.__typename === 'ToolCallPart') return <CallPart key={key} {...part} />;
    if (part.__typename === 'ImagePart') return <RecordedImage key={key} {...part} onLoad={onMore} />;
    if (part.__typename === 'UnknownPart')
      return (
        <p key={key} className="faint">
          A part of the kind “{part.type}”
        </p>
      );
    return (
      <div key={key} className="thinking" title="Thinking">
        <Text
          prose
          text={part.redacted ? 'The provider withheld this reasoning.' : part.text}
          size={part.redacted ? 0 : part.size}
          onMore={onMore}
        />
      </div>
    );
  });
}

export function ModelOutput({ id }: { id: string }): ReactNode {
  const [whole, setWhole] = useState(false);
  const { data, error } = useNode(ModelOutputDocument, { id, ...(whole ? IN_FULL : IN_PART) }, 'Checkpoint');
  if (!data) return <Pending error={error} />;
  const output = data.modelCall?.output;
  return (
    output?.parts[0] && (
      <Section title="Output">
        <MessageParts message={output} onMore={() => setWhole(true)} />
      </Section>
    )
  );
}
