import { type Completion, type SeenMessage, serverSentEvent, textOf, type WireFormat } from './model-protocol.ts';

interface Item {
  type?: string;
  role?: 'user' | 'assistant' | 'system' | 'developer';
  content?: unknown;
  output?: unknown;
}

interface Body {
  model: string;
  instructions?: string;
  input: Item[];
  tools?: { name: string }[];
}

/** OpenAI Responses, streamed, with encrypted reasoning. */
export const responsesFormat: WireFormat = {
  path: /\/responses$/,
  read(body) {
    const { model, instructions, input, tools = [] } = body as unknown as Body;
    const system = instructions ? [instructions] : [];
    const seen: SeenMessage[] = [];
    for (const { type, role, content, output } of input) {
      if (role === 'system' || role === 'developer') system.push(textOf(content));
      else if (role === 'user' || type === 'agent_message') seen.push({ role: 'user', text: textOf(content) });
      else if (type?.endsWith('_output')) seen.push({ role: 'tool', text: textOf(output) });
      // One answer is several items: its reasoning, its text and each of its calls.
      else if (seen.at(-1)?.role === 'assistant') (seen.at(-1) as SeenMessage).text += textOf(content);
      else seen.push({ role: 'assistant', text: textOf(content) });
    }
    const toolNames = tools.map((tool) => tool.name);
    return { format: 'responses', model, system: system.join('\n'), messages: seen, toolNames, body };
  },

  stream(completion) {
    const { id, model, usage } = completion;
    const output = itemsOf(completion);
    const event = (type: string, fields: object) => serverSentEvent({ type, ...fields }, type);
    const tokens = { input_tokens: usage.input, output_tokens: usage.output, total_tokens: usage.input + usage.output };
    return [
      event('response.created', { response: { id, model, status: 'in_progress', output: [] } }),
      ...output.flatMap((item, index) => [
        event('response.output_item.added', { output_index: index, item }),
        event('response.output_item.done', { output_index: index, item }),
      ]),
      event('response.completed', { response: { id, model, status: 'completed', output, usage: tokens } }),
    ];
  },
};

function itemsOf({ id, thinking, text, calls, compaction }: Completion): object[] {
  const items: object[] = compaction ? [{ type: 'compaction', encrypted_content: btoa(compaction) }] : [];
  if (thinking) {
    const summary = [{ type: 'summary_text', text: thinking }];
    items.push({ type: 'reasoning', id: `rs_${id}`, summary, encrypted_content: btoa(thinking) });
  }
  if (text) {
    const content = [{ type: 'output_text', text, annotations: [] }];
    items.push({ type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content });
  }
  for (const { id: callId, name, namespace, args, input } of calls) {
    const call = { status: 'completed', call_id: callId, name, namespace };
    if (input !== undefined) items.push({ type: 'custom_tool_call', id: `ctc_${callId}`, ...call, input });
    else items.push({ type: 'function_call', id: `fc_${callId}`, ...call, arguments: JSON.stringify(args) });
  }
  return items;
}
