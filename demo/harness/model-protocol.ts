/** One message of a request, in a shape that is the same for every wire format. */
export interface SeenMessage {
  role: 'user' | 'assistant' | 'tool';
  text: string;
}

/** A request that the scripted model received. */
export interface ModelRequest {
  format: 'openai' | 'responses' | 'anthropic' | 'gemini' | 'ollama';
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
  /** These two are for Responses alone. A tool that takes free text gets `input` in place of `args`. */
  namespace?: string;
  input?: string;
}

export interface Answer {
  text?: string;
  /** Left out in OpenAI completions, which has no place for it. */
  thinking?: string;
  calls?: ScriptedCall[];
  /** In Responses: the encrypted summary that answers a request to compact. */
  compaction?: string;
  /** Reported in place of the request's real size. */
  inputTokens?: number;
}

/** An answer, an HTTP error, or silence until the caller gives up. */
export type Reply = Answer | { status: number; error: string; headers?: Record<string, string> } | { hang: true };

export type Script = (request: ModelRequest) => Reply | Promise<Reply>;

/** An answer with everything that the wire needs. */
export interface Completion extends Answer {
  id: string;
  model: string;
  calls: (ScriptedCall & { id: string })[];
  usage: TokenUsage;
}

export interface WireFormat {
  /** Matches the paths that it is served at. */
  path: RegExp;
  /** By default that of server-sent events. */
  contentType?: string;
  read(body: Record<string, unknown>, path: string): ModelRequest;
  /** The chunks of one answer. */
  stream(completion: Completion): string[];
}

export function serverSentEvent(data: object, name?: string): string {
  return `${name ? `event: ${name}\n` : ''}data: ${JSON.stringify(data)}\n\n`;
}

export function textOf(content: unknown): string {
  if (typeof content === 'string') return content;
  if (!Array.isArray(content)) return '';
  return content.flatMap((block: { text?: string }) => block.text ?? []).join('\n');
}
