import { hasResultBlocks } from '../../model/blocks.ts';
import { withTargetArgs } from '../../model/call-target.ts';
import { quoted } from '../../model/change.ts';
import type { Checkpoint } from '../../model/checkpoint.ts';
import { invalidInput } from '../../model/errors.ts';
import type { ForkEdits } from '../../model/fork-config.ts';
import { blocksOf, type Message, resultMessage, textOf, withText } from '../../model/message.ts';
import type { Rewritten } from '../agent/rewrite.ts';
import { type DueCall, type ForkPoint, promptIndexOf } from './fork-point.ts';

/** The fork point's conversation and pending calls, once the edits are made. */
export interface EditedForkPoint {
  messages: Message[];
  pending: DueCall[];
  changesMessages: boolean;
  /** Edited outputs and results of inherited steps, by checkpoint. */
  steps: Map<Checkpoint, Message>;
  /** The edits that belong to no step of this run, in words. */
  contextEdits: string[];
  /** On results that a change to a file could not be put into. */
  notices: string[];
  /** The turn's user message, if that was edited. */
  prompt?: Message;
}

/**
 * Throws a UserError for an edit that names nothing, or that would break the conversation.
 * `earlierResults` says where the results of earlier turns' calls stand in the context, and `ofAgent` has the results
 * that a changed agent would have got.
 */
export function applyEdits(
  forkPoint: ForkPoint,
  edits: ForkEdits = {},
  earlierResults?: ReadonlyMap<string, number>,
  ofAgent: ReadonlyMap<number, Rewritten> = new Map(),
): EditedForkPoint {
  const messages = forkPoint.messages.map((stored) => stored.message);
  const edited: EditedForkPoint = {
    messages,
    pending: [...forkPoint.pending],
    changesMessages: false,
    steps: new Map(),
    contextEdits: [],
    notices: [],
  };
  const promptIndex = promptIndexOf(forkPoint);
  const stepAt = (index: number): Checkpoint | undefined => {
    const hash = forkPoint.messages[index]?.hash;
    const holders = forkPoint.inherited.filter(
      ({ refs, parentToolCallId }) => !parentToolCallId && (refs?.output === hash || refs?.result === hash),
    );
    // Equal messages share a hash, so they are told apart by counting from the end.
    return holders.at(-forkPoint.messages.slice(index).filter((stored) => stored.hash === hash).length);
  };
  const replace = (index: number, message: Message): void => {
    messages[index] = message;
    edited.changesMessages = true;
    const step = stepAt(index);
    if (step) edited.steps.set(step, message);
    else edited.contextEdits.push(`message ${index} (${message.role}) was replaced by ${quoted(textOf(message))}`);
    if (index === promptIndex) edited.prompt = message;
  };

  for (const [index, { result, doubt }] of ofAgent) {
    if (doubt) edited.notices.push(`Message ${index}, a result of ${result.toolName}, may not hold: ${doubt}.`);
    if (result !== messages[index]) replace(index, result);
  }

  edits.messages?.forEach(({ index, text }, n) => {
    const message = messages[index];
    if (!message)
      throw invalidInput(
        `edits.messages.${n}.index`,
        `the context at the fork point has ${messages.length} messages, counted from 0`,
      );
    replace(index, withText(message, text));
  });

  edits.toolResults?.forEach(({ toolCallId, result, isError }, n) => {
    const step = forkPoint.toolSteps.find((candidate) => candidate.id === toolCallId);
    const stands = !step || (step.after !== undefined && forkPoint.inherited.includes(step.after));
    const id = step?.first.toolCallId ?? toolCallId;
    const exact = step
      ? messages.findIndex(
          (_, index) => forkPoint.messages[index]?.hash === step.after?.refs?.result && stepAt(index) === step.after,
        )
      : (earlierResults?.get(toolCallId) ?? -1);
    const index =
      exact >= 0
        ? exact
        : messages.findLastIndex((message) => message.role === 'toolResult' && message.toolCallId === id);
    const original = messages[index];
    if (!original || !stands) {
      throw invalidInput(
        `edits.toolResults.${n}.toolCallId`,
        `the context at the fork point holds no result of "${toolCallId}"; to change a call that has yet to finish, mock it`,
      );
    }
    const call = { id: String(original.toolCallId ?? id), name: String(original.toolName) };
    const edit = resultMessage(call, result, isError);
    // Only a result that is given as blocks says anything about images.
    const images = hasResultBlocks(result) ? [] : blocksOf(original).filter(({ type }) => type === 'image');
    const content = images.length > 0 ? [...blocksOf(edit), ...images] : edit.content;
    replace(index, { ...edit, content, timestamp: original.timestamp });
  });

  edits.toolArgs?.forEach(({ toolCallId, args }, n) => {
    const place = edited.pending.findIndex(
      ({ call, recorded }) => call.id === toolCallId || recorded?.id === toolCallId,
    );
    const due = edited.pending[place];
    if (!due) {
      const pending = forkPoint.pending.map(
        ({ call, target, recorded }) => `${recorded?.id ?? call.id} (${target.toolName})`,
      );
      throw invalidInput(
        `edits.toolArgs.${n}.toolCallId`,
        `"${toolCallId}" is not pending at the fork point; pending: ${pending.join(', ') || 'none'}`,
      );
    }
    const call = withTargetArgs(due.call, args);
    edited.pending[place] = { ...due, call, target: { ...due.target, args }, edited: true };
    const index = messages.findLastIndex((message) => message.role === 'assistant');
    const output = messages[index];
    if (!output) return;
    const content = blocksOf(output).map((block) => {
      if (block.type !== 'toolCall' || block.id !== call.id) return block;
      const { partialJson: _json, partialArgs: _args, ...rest } = block;
      return { ...rest, arguments: call.arguments };
    });
    replace(index, { ...output, content });
  });
  return edited;
}
