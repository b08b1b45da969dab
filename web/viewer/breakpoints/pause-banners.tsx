import { OctagonPause, Play, StepForward } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type PauseFactsFragment as Pause, PausedContextDocument } from '../../generated/graphql.ts';
import { request } from '../api.ts';
import { titleOf } from '../format.ts';
import { useNow } from '../hooks.ts';
import { go, runLink } from '../route.ts';
import { useStore } from '../store.ts';
import { Dialog } from '../ui/dialog.tsx';
import { notifyFailure } from '../ui/notices.tsx';
import { ResumeForm, resume } from './resume-form.tsx';
import { breakpointState, timeLeft } from './state.ts';

const ARGS_SHOWN = 300;

/** The run's last checkpoint is asked for only now, since the paused call's own is written after the pause begins. */
async function showContext(pauseId: string, runId: string): Promise<void> {
  const { pauses } = await request(PausedContextDocument, {});
  go(runLink(runId, pauses.nodes.find(({ id }) => id === pauseId)?.checkpoint?.id));
}

function PauseBanner({ pause }: { pause: Pause }): ReactNode {
  const { id, toolName, args, inFork, expiresAt, breakpoint, run } = pause;
  const [isOpen, setOpen] = useState(false);
  const now = useNow(1000);
  const title = `${inFork ? 'A fork' : 'A live run'} is paused before ${toolName ?? 'a model call'}`;
  const ending = `${toolName && breakpoint.onTimeout === 'BLOCK' ? 'Blocked' : 'Goes on'} in ${timeLeft(expiresAt, now)}`;
  return (
    <section className="pause line wrap" aria-label="Pause">
      <OctagonPause />
      <b role="alert">{title}</b>
      <span className="clip grow soft">
        {toolName && <span className="mono">{JSON.stringify(args ?? {}).slice(0, ARGS_SHOWN)} </span>}
        {run && titleOf(run)}
      </span>
      <span className="number">{ending}</span>
      <span className="line wrap">
        {run && (
          <button type="button" className="button quiet" onClick={() => showContext(id, run.id).catch(notifyFailure)}>
            Show in its run
          </button>
        )}
        <button type="button" className="button" onClick={() => setOpen(true)}>
          {toolName ? 'Change or block…' : 'Add or edit…'}
        </button>
        {inFork && (
          <button
            type="button"
            className="button"
            onClick={() => resume({ pauseId: id, step: true }).catch(notifyFailure)}
          >
            <StepForward /> Step
          </button>
        )}
        <button type="button" className="button primary" onClick={() => resume({ pauseId: id }).catch(notifyFailure)}>
          <Play /> Continue
        </button>
      </span>
      {isOpen && (
        <Dialog title={title} onClose={() => setOpen(false)}>
          <ResumeForm pause={pause} ending={ending} />
        </Dialog>
      )}
    </section>
  );
}

/** Every run that waits at a breakpoint, above whatever the user is looking at. */
export function PauseBanners(): ReactNode {
  return (
    <div className="pauses">
      {useStore(breakpointState).pauses.map((pause) => (
        <PauseBanner key={pause.id} pause={pause} />
      ))}
    </div>
  );
}
