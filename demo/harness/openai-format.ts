import { type SeenMessage, serverSentEvent, textOf, type WireFormat } from './model-protocol.ts';

interface Body {
  model: string;
  messages: { role: SeenMessage['role'] | 'system' | 'developer'; content: unknown }[];
  tools?: { function: { name: string } }[];
}

/** OpenAI chat completions, streamed. */
export const openaiFormat: WireFormat = {
  path: /\/chat\/completions$/,
  read(body) {
    const { model, messages, tools = [] } = body as unknown as Body;
    const system: string[] = [];
    const seen: SeenMessage[] = [];
    for (const { role, content } of messages) {
      if (role === 'system' || role === 'developer') system.push(textOf(content));
      else seen.push({ role, text: textOf(content) });
    }
    const toolNames = tools.map((tool) => tool.function.name);
    return { format: 'openai', model, system: system.join('\n'), messages: seen, toolNames, body };
  },

  stream({ id, model, text, calls, usage }) {
    const chunk = (fields: object) =>
      serverSentEvent({ id, object: 'chat.completion.chunk', created: 0, model, ...fields });
    const delta = (change: object, finish: string | null = null) =>
      chunk({ choices: [{ index: 0, delta: change, finish_reason: finish }] });
    return [
      delta({ role: 'assistant' }),
      ...(text ? [delta({ content: text })] : []),
      ...calls.map((call, index) =>
        delta({
          tool_calls: [
            {
              index,
              id: call.id,
              type: 'function',
              function: { name: call.name, arguments: JSON.stringify(call.args) },
            },
          ],
        }),
      ),
      delta({}, calls.length > 0 ? 'tool_calls' : 'stop'),
      chunk({
        choices: [],
        usage: {
          prompt_tokens: usage.input,
          completion_tokens: usage.output,
          total_tokens: usage.input + usage.output,
        },
      }),
      'data: [DONE]\n\n',
    ];
  },
};
