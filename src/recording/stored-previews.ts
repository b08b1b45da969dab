/** Earlier versions stored previews with the host's wrappers in them, and no exit codes. These mend that on reading. */
import type { CheckpointHeader } from '../model/checkpoint.ts';
import { previewOf, resultText, textOf } from '../model/message.ts';
import { mayStartWithWrapper, userWords } from '../model/openclaw-prompts.ts';
import { exitCodeOf, mayStartWithFence } from '../model/openclaw-results.ts';
import { isShellTool } from '../model/openclaw-tools.ts';
import type { TextRef } from '../model/run.ts';
import { RUN_PREVIEW, STEP_PREVIEW } from './run-writer.ts';

/** Reads the value stored under a hash. It is called only where the stored fields will not do. */
export type ReadValue = (hash: string) => Promise<unknown>;

export async function promptPreviewOf(prompt: TextRef | undefined, read: ReadValue): Promise<string | undefined> {
  if (!prompt || !mayStartWithWrapper(prompt.preview)) return prompt?.preview;
  const text = textOf(await read(prompt.ref)) || prompt.preview;
  return previewOf(userWords(text), RUN_PREVIEW);
}

/** The preview and size of a checkpoint's own text. */
export async function stepTextOf(
  { preview, size, refs }: CheckpointHeader,
  read: ReadValue,
): Promise<{ preview?: string; size?: number }> {
  if (!refs?.result || !mayStartWithFence(preview ?? '')) return { preview, size };
  const result = await read(refs.result);
  if (result === undefined) return { preview, size };
  const text = resultText(result);
  return { preview: previewOf(text, STEP_PREVIEW), size: text.length };
}

export async function storedExitCode(after: CheckpointHeader, read: ReadValue): Promise<number | undefined> {
  if (after.exitCode !== undefined || !after.refs?.result || !isShellTool(after.toolName)) return after.exitCode;
  return exitCodeOf(await read(after.refs.result));
}
