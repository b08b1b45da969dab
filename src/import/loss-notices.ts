import type { Loss } from '../model/loss.ts';

const PARTS = {
  prompt: 'The prompt was',
  output: 'Model output was',
  args: 'Tool arguments were',
  executedArgs: 'Rewritten tool arguments were',
  result: 'Tool results were',
  systemPrompt: 'The system prompt was',
  tools: 'Tool definitions were',
  context: 'Earlier messages were',
  runtimeContext: 'The runtime context was',
};

export type LossyPart = keyof typeof PARTS;

export function lossNotice(part: LossyPart, loss: Loss): string {
  return `${PARTS[part]} ${loss} in the file.${part === 'args' ? ' Those calls are never executed.' : ''}`;
}
