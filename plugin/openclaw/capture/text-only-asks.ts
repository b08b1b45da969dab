import type { ModelConfig } from '../../../src/model/checkpoint.ts';
import { isRecord } from '../../../src/model/json.ts';
import type { Message } from '../../../src/model/message.ts';
import { isHostAuthored, isStockReply } from '../../../src/model/openclaw-prompts.ts';
import type { LiveRun } from '../../../src/recording/live-run.ts';
import type { Lifecycle } from './host-events.ts';

/** OpenClaw's own words, which no event carries. A test holds them to what a real gateway sends. */
const INSTRUCTION =
  'The previous assistant turn completed its tool calls but did not produce a user-visible answer. Continue from the ' +
  'current transcript and produce the final user-visible answer now. Do not repeat completed tool calls or restart ' +
  'from scratch. Tools are unavailable in this step: it is a text-only pass, so reply with plain text and do not ' +
  'attempt any tool call.';
const AFTER_A_FAILURE = ' If a tool failed, say so; never claim completion or success.';

const NOTICE =
  'The model gave no answer after its tool calls, so OpenClaw asked again without tools. No hook reports that ' +
  'request, so it is reconstructed, and an answer that the transcript did not keep has no token counts.';

interface Ask {
  startedAt: number;
  /** The lifecycle names a model once a request was really made. */
  model?: ModelConfig;
  endedAt?: number;
  ending?: Lifecycle;
}

export interface AskSetting {
  /** Of the attempt that gave no answer. */
  attempt: number;
  toolFailed: boolean;
}

function deliveredText({ terminalReply }: Lifecycle): string {
  const text = isRecord(terminalReply) ? terminalReply.text : undefined;
  return typeof text === 'string' ? text : '';
}

function outputOf({ model, ending }: Ask, text: string): Message {
  const errorMessage = typeof ending?.error === 'string' ? ending.error : undefined;
  const seemingReason = errorMessage ? 'error' : ending && ending.aborted !== true ? 'stop' : 'aborted';
  const stopReason = typeof ending?.stopReason === 'string' ? ending.stopReason : seemingReason;
  return { role: 'assistant', content: text ? [{ type: 'text', text }] : [], ...model, stopReason, errorMessage };
}

/**
 * When a model says nothing after its tool calls, OpenClaw asks it again, with no tools and no system prompt, and
 * delivers that answer. It switches the hooks off for this, so each ask is put together from the lifecycle stream and
 * the session's transcript.
 */
export class TextOnlyAsks {
  readonly #asks: Ask[] = [];

  get wereMade(): boolean {
    return this.#asks.some(({ model }) => model);
  }

  /** Takes the lifecycle's events that follow an attempt's end. */
  saw(event: Lifecycle, at: number): void {
    if (event.phase === 'start') this.#asks.push({ startedAt: at });
    const ask = this.#asks.at(-1);
    if (!ask || ask.ending) return;
    const { phase, provider, model } = event;
    if (phase === 'model' && typeof provider === 'string' && typeof model === 'string') ask.model = { provider, model };
    if (phase === 'finishing') Object.assign(ask, { endedAt: at, ending: event });
  }

  /** Records each ask as an attempt of its own, and gives their outputs. `ending` is the run's, if it has come. */
  record(run: LiveRun, { attempt, toolFailed }: AskSetting, ending: Lifecycle = {}): Message[] {
    const asks = this.#asks.splice(0).filter(({ model }) => model);
    run.addNotice(NOTICE);
    const instruction: Message = { role: 'user', content: INSTRUCTION + (toolFailed ? AFTER_A_FAILURE : '') };
    const written = (ending.writtenOutputs ?? []).filter((output) => !isHostAuthored(output));
    const delivered = deliveredText(ending);
    const isHosts = isStockReply(delivered);
    const outputs = asks.map((ask, index) => {
      const isLast = index === asks.length - 1;
      // The transcript may lack the empty outputs, so the two lists are matched from their ends.
      const output = written.at(index - asks.length) ?? outputOf(ask, isLast && !isHosts ? delivered : '');
      const newMessages = index === 0 ? [instruction] : [];
      run.modelCall({
        at: ask.startedAt,
        ...ask.model,
        attempt: attempt + index + 1,
        newMessages,
        textOnly: true,
      });
      run.modelResult({ at: ask.endedAt, output });
      return output;
    });
    if (isHosts) run.hostReplied(delivered);
    return outputs;
  }
}
