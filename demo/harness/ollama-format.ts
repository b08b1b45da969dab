import type { WireFormat } from './model-protocol.ts';
import { openaiFormat } from './openai-format.ts';

/** Ollama's own chat API, streamed as lines of JSON. Its requests have the shape of OpenAI's. */
export const ollamaFormat: WireFormat = {
  path: /\/api\/chat$/,
  contentType: 'application/x-ndjson',
  read: (body, path) => ({ ...openaiFormat.read(body, path), format: 'ollama' }),

  stream({ model, thinking, text = '', calls, usage }) {
    const line = (message: object, fields: object) =>
      `${JSON.stringify({ model, message: { role: 'assistant', ...message }, ...fields })}\n`;
    const toolCalls = calls.map(({ id, name, args }) => ({ id, function: { name, arguments: args } }));
    const counts = { prompt_eval_count: usage.input, eval_count: usage.output };
    return [
      line({ content: text, thinking, tool_calls: toolCalls }, { done: false }),
      line({ content: '' }, { done: true, done_reason: 'stop', ...counts }),
    ];
  },
};
