import { type ReactNode, useContext, useEffect, useEffectEvent, useMemo, useState } from 'react';
import { compact, keyed } from '../format.ts';
import { TextButton } from './controls.tsx';
import { jsonTokens } from './json-tokens.ts';
import { Sought, withMatches } from './matches.tsx';

/** How much of a text is loaded before the user asks for all of it. */
export const FIRST_PART = 6000;

const MAX_COLOURED_LENGTH = 50_000;
const SAFE_IMAGE = /^image\/(png|jpeg|gif|webp)$/;

interface Props {
  text: string;
  /** The whole text's length, if `text` may be only its start. */
  size?: number;
  onMore?(): void;
  prose?: boolean;
}

/** Recorded text. It only ever becomes text nodes. */
export function Text({ text, size = text.length, onMore, prose }: Props): ReactNode {
  const sought = useContext(Sought)?.text;
  const marked = useMemo(() => (sought ? withMatches(text, sought) : undefined), [text, sought]);
  const [wantsRaw, setRaw] = useState<boolean>();
  const raw = wantsRaw ?? marked !== undefined;
  const mayHideMatch = Boolean(sought) && size > text.length;
  const loadAll = useEffectEvent(() => onMore?.());
  useEffect(() => {
    if (mayHideMatch) loadAll();
  }, [mayHideMatch]);
  const json = useMemo(() => {
    const tokens = prose || text.length > MAX_COLOURED_LENGTH ? undefined : jsonTokens(text);
    return (
      tokens &&
      keyed(tokens).map(([key, token]) => (
        <span key={key} className={`json-${token.kind}`}>
          {token.text}
        </span>
      ))
    );
  }, [text, prose]);
  return (
    <div className={prose ? 'text prose' : 'text'}>
      <pre>{json && !raw ? json : marked || text || <span className="faint">(empty)</span>}</pre>
      {json && (
        <span className="text-tools">
          <TextButton onClick={() => setRaw(!raw)}>{raw ? 'Format' : 'Raw'}</TextButton>
        </span>
      )}
      {size > text.length && onMore && <TextButton onClick={onMore}>Load all {compact(size)} characters</TextButton>}
    </div>
  );
}

/** Shown only on request, and only from its own bytes. */
export function RecordedImage(props: {
  mimeType: string | null;
  size: number;
  data?: string | null;
  onLoad(): void;
}): ReactNode {
  const { mimeType, size, data, onLoad } = props;
  const name = `${mimeType ?? 'image'}, ${compact(Math.round(size * 0.75))} bytes`;
  if (size === 0 || !SAFE_IMAGE.test(mimeType ?? ''))
    return <p className="faint">An image that is not shown ({name})</p>;
  if (!data) return <TextButton onClick={onLoad}>Show image ({name})</TextButton>;
  return <img className="recorded-image" alt={name} src={`data:${mimeType};base64,${data}`} />;
}
