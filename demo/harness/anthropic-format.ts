import { createHash } from 'node:crypto';
import { type Completion, type SeenMessage, serverSentEvent, textOf, type WireFormat } from './model-protocol.ts';

interface Body {
  model: string;
  system?: unknown;
  messages: { role: 'user' | 'assistant'; content: string | { type: string; text?: string; content?: unknown }[] }[];
  tools?: { name: string }[];
}

interface Block {
  start: object;
  deltas: object[];
}

/** Anthropic messages, streamed, with signed thinking. */
export const anthropicFormat: WireFormat = {
  path: /\/messages$/,
  read(body) {
    const { model, system, messages, tools = [] } = body as unknown as Body;
    const seen = messages.flatMap(({ role, content }): SeenMessage[] => {
      if (role === 'assistant' || typeof content === 'string') return [{ role, text: textOf(content) }];
      return content.map((block) =>
        block.type === 'tool_result' ? { role: 'tool', text: textOf(block.content) } : { role, text: block.text ?? '' },
      );
    });
    const toolNames = tools.map((tool) => tool.name);
    return { format: 'anthropic', model, system: textOf(system), messages: seen, toolNames, body };
  },

  stream(completion) {
    const { id, model, calls, usage } = completion;
    const event = (type: string, fields: object = {}) => serverSentEvent({ type, ...fields }, type);
    const message = { id, type: 'message', role: 'assistant', model, content: [] };
    return [
      event('message_start', { message: { ...message, usage: { input_tokens: usage.input, output_tokens: 0 } } }),
      ...blocksOf(completion).flatMap(({ start, deltas }, index) => [
        event('content_block_start', { index, content_block: start }),
        ...deltas.map((delta) => event('content_block_delta', { index, delta })),
        event('content_block_stop', { index }),
      ]),
      event('message_delta', {
        delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: usage.output },
      }),
      event('message_stop'),
    ];
  },
};

function blocksOf({ thinking, text, calls }: Completion): Block[] {
  const blocks: Block[] = [];
  if (thinking) {
    const signature = createHash('sha256').update(thinking).digest('base64');
    blocks.push({
      start: { type: 'thinking', thinking: '' },
      deltas: [
        { type: 'thinking_delta', thinking },
        { type: 'signature_delta', signature },
      ],
    });
  }
  if (text) blocks.push({ start: { type: 'text', text: '' }, deltas: [{ type: 'text_delta', text }] });
  for (const { id, name, args } of calls) {
    blocks.push({
      start: { type: 'tool_use', id, name, input: {} },
      deltas: [{ type: 'input_json_delta', partial_json: JSON.stringify(args) }],
    });
  }
  return blocks;
}
