import { messageOf } from '../src/client/errors.ts';
import { systemCodeOf } from './errors.ts';

const HOW_TO_START =
  'Start the OpenClaw gateway that has the plugin, or run "ocdt serve" to work without one. ' +
  'If the service is elsewhere, name it with --url or OCDT_URL.';

export const HOW_TO_AUTHORIZE =
  "ocdt sends a store's token to that store's service by itself: name the store with --store-dir or OCDT_STORE_DIR. " +
  "For a service of another OS user or machine, set OCDT_TOKEN to the contents of .token in its store's folder.";

/** The service names the input at fault in the API's terms. */
const FLAGS: [field: RegExp, flag: string][] = [
  [/^agentId: /, '--agent: '],
  [/^checkpointId: /, '--at: '],
  [/^model\.ref: /, '--model: '],
  [/^timeoutMs: /, '--timeout: '],
  [/^laterTurns: /, '--later-turns: '],
  [/^intoParent: /, '--into-parent: '],
  [/^promptVersion: /, '--label: '],
  [/^edits\.messages\S*: /, '--set-message: '],
  [/^edits\.toolResults\S*: /, '--set-result: '],
  [/^edits\.toolArgs\S*: /, '--set-args: '],
  [/^edits\.userMessage: /, '--user-message: '],
  [/^(model|model\.mode|toolPolicies|edits\.systemPrompt): /, ''],
];

export function inFlagTerms(message: string): string {
  return FLAGS.reduce((text, [field, flag]) => text.replace(field, flag), message)
    .replace('use the captured mode', 'fork with --captured')
    .replace(/ Send the token \(.*/s, '');
}

/** A failure as the user is told of it. */
export function explain(error: unknown): { code: string; message: string; advice?: string } {
  const code = systemCodeOf(error) ?? 'ERROR';
  const message = inFlagTerms(messageOf(error));
  if (code === 'UNREACHABLE') return { code, message, advice: HOW_TO_START };
  return code === 'UNAUTHORIZED' ? { code, message, advice: HOW_TO_AUTHORIZE } : { code, message };
}
