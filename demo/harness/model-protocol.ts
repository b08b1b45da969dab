/** One message of a request, in a shape that is the same for both wire formats. */
export interface SeenMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
}

/** A request that the scripted model received. */
export interface ModelRequest {
  format: 'openai' | 'anthropic';
  model: string;
  system: string;
  messages: SeenMessage[];
  toolNames: string[];
  /** The body exactly as it was sent. */
  body: Record<string, unknown>;
  /** The token counts that the model answered with, unless it failed or hung. */
  usage?: TokenUsage;
}

export interface TokenUsage {
  input: number;
  output: number;
}

export interface ScriptedCall {
  name: string;
  args: Record<string, unknown>;
}

export interface Answer {
  text?: string;
  /** Sent as a signed thinking block in the Anthropic format, and left out in the other. */
  thinking?: string;
  calls?: ScriptedCall[];
}

/** An answer, an HTTP error, or silence until the caller gives up. */
export type Reply = Answer | { status: number; error: string } | { hang: true };

export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

/** An answer with everything that the wire needs. */
export interface Completion extends Answer {
  id: string;
  model: string;
  calls: (ScriptedCall & { id: string })[];
  usage: TokenUsage;
}

export interface WireFormat {
  read(body: Record<string, unknown>): ModelRequest;
  /** The server-sent events of one answer. */
  stream(completion: Completion): string[];
}

export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) return '';
  return content.flatMap((block: { text?: string }) => block.text ?? []).join('\n');
}
