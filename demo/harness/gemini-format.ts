import { type SeenMessage, serverSentEvent, textOf, type WireFormat } from './model-protocol.ts';

interface Part {
  text?: string;
  functionResponse?: { response: { output?: string; error?: string } };
}

interface Body {
  systemInstruction?: { parts: Part[] };
  contents: { role: 'user' | 'model'; parts: Part[] }[];
  tools?: { functionDeclarations?: { name: string }[] }[];
}

const PATH = /\/models\/([^/:]+):streamGenerateContent/;

/** Gemini's generateContent, streamed, with signed thoughts. */
export const geminiFormat: WireFormat = {
  path: PATH,
  read(body, path) {
    const { systemInstruction, contents, tools = [] } = body as unknown as Body;
    const seen = contents.flatMap(({ role, parts }): SeenMessage[] => {
      if (role === 'model') return [{ role: 'assistant', text: textOf(parts) }];
      return parts.map(({ text = '', functionResponse: result }) =>
        result ? { role: 'tool', text: result.response.output ?? result.response.error ?? '' } : { role, text },
      );
    });
    const toolNames = tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations.map(({ name }) => name));
    const model = PATH.exec(path)?.[1] ?? '';
    return { format: 'gemini', model, system: textOf(systemInstruction?.parts), messages: seen, toolNames, body };
  },

  stream({ id, thinking, text, calls, usage }) {
    const parts = [
      ...(thinking ? [{ text: thinking, thought: true }] : []),
      ...(text ? [{ text }] : []),
      ...calls.map((call) => ({ functionCall: call, thoughtSignature: btoa(call.id) })),
    ];
    const usageMetadata = {
      promptTokenCount: usage.input,
      candidatesTokenCount: usage.output,
      totalTokenCount: usage.input + usage.output,
    };
    const candidates = [{ content: { role: 'model', parts }, finishReason: 'STOP' }];
    return [serverSentEvent({ responseId: id, candidates, usageMetadata })];
  },
};
