import { createInterface } from 'node:readline';
import type { Context } from '../command.ts';
import { accepted, CliError } from '../errors.ts';
import {
  BreakpointChangesDocument,
  type PauseDetailsFragment,
  PausedContextsDocument,
  ResumeDocument,
} from '../generated/graphql.ts';
import { dim, red } from '../output/text.ts';
import { printPause, printPausedContext } from '../views/breakpoints.ts';
import { connectionReporter } from '../views/status.ts';
import { answerIn, choicesAt } from './answers.ts';

/** Shows each pause of a breakpoint and does what is typed for it, until the breakpoint or the input ends. */
export async function answerPauses(context: Context, breakpointId: string, interrupted: AbortSignal): Promise<void> {
  const { service, io, out, err, flags } = context;
  const leaving = new AbortController();
  const signal = AbortSignal.any([interrupted, leaving.signal]);
  const lines: string[] = [];
  const answered = new Set<string>();
  const state = { pauses: [] as PauseDetailsFragment[], isSet: true, inputEnded: false, failure: undefined as unknown };
  let wake = (): void => {};
  let shown: PauseDetailsFragment | undefined;

  const input = createInterface({ input: io.stdin, terminal: false });
  input.on('line', (line) => {
    // What is typed at a terminal while nothing waits was not meant for the next call.
    if (shown || !('isTTY' in io.stdin && io.stdin.isTTY)) lines.push(line);
    wake();
  });
  input.on('close', () => {
    state.inputEnded = true;
    wake();
  });
  signal.addEventListener('abort', () => wake());
  const following = (async () => {
    const options = { signal, onConnectionChange: connectionReporter(err) };
    for await (const { breakpointsChanged: now } of service.subscribe(BreakpointChangesDocument, {}, options)) {
      state.pauses = now.pauses.filter(({ breakpoint }) => breakpoint.id === breakpointId);
      state.isSet = now.breakpoints.some(({ id }) => id === breakpointId);
      wake();
    }
  })().catch((failure: unknown) => {
    state.failure = failure;
    wake();
  });

  async function take(pause: PauseDetailsFragment, line: string): Promise<void> {
    const answer = answerIn(line);
    if (answer === 'quit') return leaving.abort();
    if (answer === 'context') {
      const found = (await service.request(PausedContextsDocument)).pauses.nodes.find(({ id }) => id === pause.id);
      return found && printPausedContext(err, found);
    }
    accepted((await service.request(ResumeDocument, { input: { pauseId: pause.id, ...answer } })).resume);
    answered.add(pause.id);
  }

  try {
    while (!signal.aborted) {
      if (state.failure) throw state.failure;
      const pause = state.pauses.find(({ id }) => !answered.has(id));
      if (shown && shown.id !== pause?.id && !answered.has(shown.id)) err.line(dim('That pause has ended.'));
      if (pause && pause.id !== shown?.id) {
        if (flags.json) out.json(pause, 0);
        else printPause(out, pause);
        err.line(dim(choicesAt(pause)));
      }
      shown = pause;
      const line = pause && lines.shift();
      if (pause && line !== undefined) {
        await take(pause, line).catch((error: unknown) => {
          if (!(error instanceof CliError)) throw error;
          err.block(error.message, red('error: '));
        });
      } else if (pause ? state.inputEnded : !state.isSet && state.pauses.length === 0) {
        return;
      } else {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    }
  } finally {
    leaving.abort();
    input.close();
    await following;
  }
}
