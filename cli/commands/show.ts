import { Option } from 'commander';
import type { CommandSpec, Context } from '../command.ts';
import {
  CheckpointDetailsDocument,
  MessagesDocument,
  RunRemarksDocument,
  RunTextsDocument,
} from '../generated/graphql.ts';
import type { Terminal } from '../output/terminal.ts';
import { dim, startOf } from '../output/text.ts';
import { existing, findTarget } from '../service/ids.ts';
import { collect } from '../service/pages.ts';
import { readRun, readTimeline } from '../service/runs.ts';
import { printCheckpoint } from '../views/checkpoint.ts';
import { eventsOf, printFindings, printMarks } from '../views/remarks.ts';
import { excerpt, printRunHeader, printSection } from '../views/run.ts';
import { printTimeline } from '../views/timeline.ts';

const EXCERPT_LENGTH = 800;

function printPrompt(out: Terminal, prompt: string, userWords: string, maxLength: number | undefined): void {
  const shown = maxLength === undefined ? prompt : userWords;
  const isWhole = shown.trim() === prompt.trim();
  const title = ['Prompt', !isWhole && dim("  without the host's wrappers, which --full shows")];
  printSection(out, title, excerpt(startOf(shown, maxLength ?? shown.length), shown.length));
}

async function showRun({ service, out, flags }: Context, id: string, maxLength: number | undefined): Promise<void> {
  const [run, { items: checkpoints }, { run: found }, { run: remarked }] = await Promise.all([
    readRun(service, id),
    readTimeline(service, id),
    service.request(RunTextsDocument, { id, maxLength }),
    service.request(RunRemarksDocument, { id }),
  ]);
  const { userWords, ...texts } = existing(found, id);
  const remarks = existing(remarked, id);
  if (flags.json) return out.json({ ...run, ...texts, ...remarks, checkpoints });
  printRunHeader(out, run);
  printFindings(out, remarks.findings);
  printMarks(out, remarks.marks);
  if (texts.prompt) printPrompt(out, texts.prompt, userWords ?? '', maxLength);
  out.line();
  printTimeline(out, checkpoints, {
    isFork: run.fork !== null,
    unfolded: maxLength === undefined,
    events: eventsOf(remarks, maxLength),
  });
  if (texts.reply) printSection(out, 'Reply', excerpt(texts.reply, texts.replySize));
}

async function showCheckpoint(
  { service, out, flags }: Context,
  variables: { id: string; index: number; maxLength: number | undefined },
): Promise<void> {
  const { id, maxLength } = variables;
  const run = existing((await service.request(CheckpointDetailsDocument, variables)).run, id);
  const checkpoint = existing(run.checkpoint, id);
  const { messages } = checkpoint;
  if (maxLength === undefined && messages.nodes.length < messages.totalCount) {
    const all = await collect(
      async (page) => (await service.request(MessagesDocument, { ...variables, ...page })).run?.checkpoint?.messages,
    );
    messages.nodes = all.items;
  }
  if (flags.json) out.json({ runId: id, ...checkpoint });
  else printCheckpoint(out, { runId: id, ...run.agentRuntime }, checkpoint, maxLength);
}

export const show: CommandSpec<{ at?: string; full?: boolean }> = {
  usage: 'show [run]',
  summary: "Show a run's timeline, or one checkpoint",
  details: 'The run is "last" unless one is named. The id of a checkpoint can stand in its place.',
  examples: ['ocdt show last', 'ocdt show 3f2a --at 4', 'ocdt show ckp-91c0 --full'],
  options: () => [
    new Option('--at <checkpoint>', 'one checkpoint, by its index or id; -1 is the last'),
    new Option('--full', 'cut no text, fold no loop, and list every message'),
  ],
  async run(context, [typed = 'last'], { at, full }) {
    const { runId, checkpoint } = await findTarget(context.service, typed, at);
    const maxLength = full || context.flags.json ? undefined : EXCERPT_LENGTH;
    if (checkpoint) await showCheckpoint(context, { id: runId, index: checkpoint.index, maxLength });
    else await showRun(context, runId, maxLength);
  },
};
