import { ChevronRight } from 'lucide-react';
import { type ReactNode, useContext, useState } from 'react';
import {
  ContextDocument,
  type MessageBodyFragment,
  type MessagePageFragment,
  SystemPromptDocument,
  ToolCatalogueDocument,
} from '../../generated/graphql.ts';
import { nodeOf, request } from '../api.ts';
import type { EditTarget } from '../fork/draft.ts';
import { compact, count, keyed } from '../format.ts';
import { useLoaded, useNode } from '../queries.ts';
import { TextButton } from '../ui/controls.tsx';
import { Pending, Section } from '../ui/feedback.tsx';
import { Sought } from '../ui/matches.tsx';
import { notifyFailure } from '../ui/notices.tsx';
import { Text } from '../ui/text.tsx';
import { IN_FULL, IN_PART, MessageParts } from './message.tsx';

const PAGE = 20;
/** How many old messages stand above the new ones until the user asks for more. */
const LEAD_IN = 2;
const ROLES: Record<string, string> = {
  user: 'User',
  assistant: 'Assistant',
  compactionSummary: 'Summary',
  custom: 'From OpenClaw',
};

type OnEdit = ((edit: EditTarget) => void) | undefined;

interface Page {
  messages: MessagePageFragment;
  systemPromptSize: number;
  systemPromptPreview: string | null;
  /** These are known only at a checkpoint. */
  firstNewMessageIndex?: number;
  tools?: { totalCount: number };
}

/** Reads the context at a checkpoint, or at a pause. */
export interface ContextSource {
  id: string;
  page(
    range: { last: number; before?: string | null; maxLength: number | null; withImages: boolean },
    signal?: AbortSignal,
  ): Promise<Page>;
  systemPrompt(signal: AbortSignal): Promise<string>;
}

export const contextAt = (id: string): ContextSource => ({
  id,
  page: async (range, signal) => nodeOf(await request(ContextDocument, { id, ...range }, signal), 'Checkpoint'),
  systemPrompt: async (signal) =>
    nodeOf(await request(SystemPromptDocument, { id }, signal), 'Checkpoint').systemPrompt ?? '',
});

interface FoldProps {
  name: string;
  preview: string | null;
  note: string;
  isNew?: boolean;
  failed?: boolean;
  startsOpen?: boolean;
  children: ReactNode;
}

/** Its contents are made, and so loaded, only once it is open. */
function Fold({ name, preview, note, isNew = false, failed, startsOpen = isNew, children }: FoldProps): ReactNode {
  const [open, setOpen] = useState(startsOpen);
  return (
    <div className={`fold${isNew ? ' new' : ''}${failed ? ' failed' : ''}`}>
      <button type="button" className="line" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight className="faint" />
        <b className="clip">{name}</b>
        <span className="clip grow faint">{!open && preview}</span>
        {isNew && <span className="tag new">new</span>}
        <span className="number">{note}</span>
      </button>
      {open && <div className="fold-body">{children}</div>}
    </div>
  );
}

function SystemPrompt({ source }: { source: ContextSource }): ReactNode {
  const { data, error } = useLoaded(['system prompt', source.id], source.systemPrompt);
  return data === undefined ? <Pending error={error} /> : <Text text={data} />;
}

function Catalogue({ id }: { id: string }): ReactNode {
  const { data, error } = useNode(ToolCatalogueDocument, { id }, 'Checkpoint');
  if (!data) return <Pending error={error} />;
  return keyed(data.tools.nodes).map(([key, { name, description }]) => (
    <p key={key} className="clip soft" title={description ?? undefined}>
      <code>{name}</code> {description}
    </p>
  ));
}

/** `before` is the cursor of the message after this one, by which it can be read alone. */
function Message(props: {
  source: ContextSource;
  message: MessageBodyFragment;
  before?: string | null;
  isNew: boolean;
  onEdit: OnEdit;
}): ReactNode {
  const { source, before, isNew, onEdit } = props;
  const [whole, setWhole] = useState<MessageBodyFragment>();
  const message = whole ?? props.message;
  const { role, index, toolName, parts } = message;
  const loadWhole = async (): Promise<void> =>
    setWhole((await source.page({ last: 1, before, ...IN_FULL })).messages.edges[0]?.node);
  const soughtIn = useContext(Sought)?.field;
  const calls = parts.flatMap((part) => (part.__typename === 'ToolCallPart' ? part.toolName : []));
  return (
    <Fold
      name={toolName ?? ROLES[role] ?? role}
      preview={message.preview || (calls[0] ? `→ ${calls.join(', ')}` : '')}
      note={`#${index}`}
      isNew={isNew}
      startsOpen={isNew || (soughtIn === 'SUMMARY' && role === 'compactionSummary')}
      failed={message.isError}
    >
      {role === 'custom' && (
        <p className="faint">This is its place in the history. OpenClaw sends its runtime context last.</p>
      )}
      <MessageParts message={message} onMore={() => loadWhole().catch(notifyFailure)} />
      {onEdit && <TextButton onClick={() => onEdit({ kind: 'message', index, before })}>Edit this message</TextButton>}
    </Fold>
  );
}

const loadPage = (source: ContextSource, before: string | null | undefined, signal: AbortSignal): Promise<Page> =>
  source.page({ last: PAGE, before, ...IN_PART }, signal);

interface MessagesProps {
  source: ContextSource;
  before?: string | null;
  onEdit: OnEdit;
}

function Messages({ source, page, before, onEdit }: MessagesProps & { page: Page }): ReactNode {
  const firstNew = page.firstNewMessageIndex ?? page.messages.totalCount;
  // A summary is the first message of all.
  const [expanded, setExpanded] = useState(useContext(Sought)?.field === 'SUMMARY');
  const { edges, pageInfo } = page.messages;
  const isFolded = before === undefined && !expanded;
  const shown = [...edges.entries()].filter(([, { node }]) => !isFolded || node.index >= firstNew - LEAD_IN);
  const earlier = shown[0]?.[1].node.index ?? 0;
  return (
    <>
      {expanded && pageInfo.hasPreviousPage ? (
        <EarlierMessages source={source} before={pageInfo.startCursor} onEdit={onEdit} />
      ) : (
        earlier > 0 && <TextButton onClick={() => setExpanded(true)}>{count(earlier, 'earlier message')}</TextButton>
      )}
      {shown.map(([at, { node }]) => (
        <Message
          key={node.index}
          source={source}
          message={node}
          before={edges[at + 1]?.cursor ?? before}
          isNew={node.index >= firstNew}
          onEdit={onEdit}
        />
      ))}
    </>
  );
}

function EarlierMessages(props: MessagesProps): ReactNode {
  const { data, error } = useLoaded(['messages', props.source.id, props.before], (signal) =>
    loadPage(props.source, props.before, signal),
  );
  return data ? <Messages {...props} page={data} /> : <Pending error={error} />;
}

interface ContextProps {
  source: ContextSource;
  title: string;
  /** What a fork's live model got after the system prompt. */
  debugBlock?: string | null;
  onEdit?: OnEdit;
}

/** What a model is given. What is new since the last model call is open and marked. */
export function Context({ source, title, debugBlock, onEdit }: ContextProps): ReactNode {
  const soughtIn = useContext(Sought)?.field;
  const { data, error } = useLoaded(['latest messages', source.id], (signal) => loadPage(source, undefined, signal));
  if (!data) return <Pending error={error} />;
  const { systemPromptSize, systemPromptPreview, tools, messages, firstNewMessageIndex } = data;
  if (messages.totalCount + systemPromptSize === 0)
    return <p className="faint">The conversation is still empty here.</p>;
  const added =
    firstNewMessageIndex === undefined ? '' : `, ${Math.max(0, messages.totalCount - firstNewMessageIndex)} new`;
  return (
    <Section title={title} aside={<span className="faint">{count(messages.totalCount, 'message') + added}</span>}>
      <div className="folds">
        {systemPromptSize > 0 && (
          <Fold
            name="System prompt"
            preview={systemPromptPreview}
            note={`${compact(systemPromptSize)} chars`}
            startsOpen={soughtIn === 'SYSTEM_PROMPT'}
          >
            <SystemPrompt source={source} />
            {onEdit && <TextButton onClick={() => onEdit({ kind: 'system' })}>Edit the system prompt</TextButton>}
          </Fold>
        )}
        {debugBlock && (
          <Fold name="Debug block" preview="Sent after the system prompt" note={`${compact(debugBlock.length)} chars`}>
            <Text text={debugBlock} />
          </Fold>
        )}
        {tools && tools.totalCount > 0 && (
          <Fold name="Tool catalogue" preview="Under Tool Search, only some are sent" note={String(tools.totalCount)}>
            <Catalogue id={source.id} />
          </Fold>
        )}
        <Messages source={source} page={data} onEdit={onEdit} />
      </div>
    </Section>
  );
}
