import { shortId } from '../../src/client/short-id.ts';
import { factsOfBasis, factsOfOrigin, shellWord } from '../../src/client/wording.ts';
import { printChangedFiles } from '../files/changes.ts';
import type { CheckpointDetailsFragment, MessageDetailsFragment } from '../generated/graphql.ts';
import { count, duration, localTime, words } from '../output/format.ts';
import { printFacts } from '../output/table.ts';
import type { Terminal } from '../output/terminal.ts';
import { blue, bold, cyan, dim, green, joined, red, type Text, yellow } from '../output/text.ts';
import { basisLabel } from './rests-on.ts';
import { excerpt, printSection } from './run.ts';

function shortJson(value: unknown, maxLength: number | undefined, indent?: number): Text {
  const json = JSON.stringify(value, undefined, indent) ?? '';
  return excerpt(json.slice(0, maxLength), json.length);
}

function partText(part: MessageDetailsFragment['parts'][number], maxLength: number | undefined): Text {
  switch (part.__typename) {
    case 'TextPart':
      return excerpt(part.text, part.size);
    case 'ThinkingPart':
      return dim('thinking: ', excerpt(part.text, part.size));
    case 'ToolCallPart':
      return [cyan('→ ', part.toolName), ' ', shortJson(part.args, maxLength)];
    case 'ImagePart':
      return dim(`[${part.mimeType ?? 'image'}]`);
    case 'UnknownPart':
      return dim(`[${part.type}]`);
  }
}

function printMessages(out: Terminal, checkpoint: CheckpointDetailsFragment, maxLength: number | undefined): void {
  const { nodes, totalCount } = checkpoint.messages;
  if (totalCount === 0) return;
  out.line();
  out.block([bold('Messages'), dim(nodes.length < totalCount ? `  the last ${nodes.length} of ${totalCount}` : '')]);
  for (const { index, role, toolName, isError, parts } of nodes) {
    const isNew = index >= checkpoint.firstNewMessageIndex;
    const heading = joined([blue(role), cyan(toolName), isError && red('error'), isNew && green('new')], ' ');
    out.row(dim(String(index).padStart(3)), '  ', heading);
    for (const part of parts) out.block(partText(part, maxLength), '     ');
  }
}

export function printCheckpoint(
  out: Terminal,
  { runId, liveForks }: { runId: string; liveForks: boolean },
  checkpoint: CheckpointDetailsFragment,
  maxLength: number | undefined,
): void {
  const { id, index, boundary, modelCall, toolCall, tools, systemPrompt, systemPromptSize } = checkpoint;
  const isAfter = boundary.startsWith('AFTER_');
  const names = tools.nodes.map(({ name }) => name).join(', ');
  const basis = toolCall ? factsOfBasis(toolCall.basis) : factsOfOrigin(checkpoint.origin);
  out.block(joined([bold(id), words(boundary), basisLabel(basis)], '  '));
  printFacts(out, [
    ['Run', `${runId} at ${index}`],
    ['Time', joined([localTime(checkpoint.createdAt), isAfter && duration((toolCall ?? modelCall)?.durationMs)])],
    [
      'Model',
      modelCall &&
        joined([modelCall.model, isAfter && count(modelCall.usage.total, 'token'), isAfter && modelCall.finishReason]),
    ],
    ['Tool', toolCall && joined([toolCall.name, toolCall.id])],
    ['Exit code', isAfter && toolCall?.exitCode?.toString()],
    ['Error', red(checkpoint.error)],
    ['Edited', checkpoint.edits.join('\n')],
    ['Lossy', yellow(checkpoint.lossy.join(', '))],
    ['Basis', toolCall?.basisNote],
    ['Miss', yellow(toolCall?.miss?.difference)],
    ['Stale', yellow(toolCall?.staleReason)],
    ['Limit', yellow(toolCall?.limit?.message)],
    [
      'Fork',
      checkpoint.forkable
        ? `ocdt fork ${shellWord(shortId(runId))} --at ${index}${liveForks ? '' : ' --captured'}`
        : dim(checkpoint.notForkableReason),
    ],
  ]);
  if (toolCall) printSection(out, 'Arguments', shortJson(toolCall.args, maxLength, 2));
  if (toolCall?.executedArgs) {
    printSection(
      out,
      'Arguments that ran, as a plugin or a breakpoint changed them',
      shortJson(toolCall.executedArgs, maxLength, 2),
    );
  }
  if (toolCall?.resultLost && isAfter) {
    printSection(out, 'Result', dim('result lost: the imported file does not say whether the call succeeded'));
  } else if (toolCall && isAfter) {
    printSection(out, toolCall.isError ? red('Error') : 'Result', excerpt(toolCall.resultText, toolCall.resultSize));
  }
  if (toolCall && isAfter && toolCall.fileChanges.totalCount > 0) {
    out.line();
    out.line(bold('Changed files'));
    printChangedFiles(out, toolCall, '  ');
  }
  // At a tool call, the call is the news. The rest is one --full away.
  if (toolCall && maxLength !== undefined) return;
  if (systemPrompt) printSection(out, 'System prompt', excerpt(systemPrompt, systemPromptSize));
  if (names) printSection(out, count(tools.totalCount, 'tool'), excerpt(names.slice(0, maxLength), names.length));
  printMessages(out, checkpoint, maxLength);
}
