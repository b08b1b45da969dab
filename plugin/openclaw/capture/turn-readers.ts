import type { Message } from '../../../src/model/message.ts';
import { type HostContext, isMessage, type LlmInput, type LlmOutput } from './host-events.ts';

/** What the hooks tell of an attempt whose runtime reports no model calls. `output.harnessId` names the runtime. */
export interface ReportedTurn {
  context: HostContext;
  input: LlmInput;
  /** The messages of `agent_end`, if that has come. */
  transcript: unknown[];
  output: LlmOutput;
}

export interface ReadTurn {
  /** The outputs and the results, in order. */
  messages: Message[];
  /** What the model really got, where the hook does not have it. */
  input?: Partial<LlmInput>;
  /** The steps are worked out from what may be only a part of them. */
  coarse: boolean;
}

/** Gives nothing for a turn that it cannot read, such as another runtime's. */
type TurnReader = (turn: ReportedTurn) => ReadTurn | undefined;

/** From the transcript's last turn, or else from the output alone. */
const readFromHooks: TurnReader = ({ transcript, output: { lastAssistant, assistantTexts, usage } }) => {
  const all = transcript.filter(isMessage);
  const messages = all.slice(all.findLastIndex(({ role }) => role === 'user') + 1);
  if (!messages.some(({ role }) => role === 'assistant')) {
    const content = assistantTexts.map((text) => ({ type: 'text', text }));
    if (isMessage(lastAssistant)) messages.push(lastAssistant);
    else if (content.length > 0) messages.push({ role: 'assistant', content, usage, stopReason: 'stop' });
  }
  return messages.length > 0 ? { messages, coarse: true } : undefined;
};

/** The first to read a turn has it. A runtime that keeps a fuller record of its own gets a reader before the last. */
const TURN_READERS: TurnReader[] = [readFromHooks];

export function readTurn(turn: ReportedTurn): ReadTurn | undefined {
  return TURN_READERS.values()
    .map((read) => read(turn))
    .find((read) => read !== undefined);
}
