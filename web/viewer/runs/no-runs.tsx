import { FileUp, History, MessageSquare, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { ImportButton } from '../import/controls.tsx';
import { HistoryButton } from '../import/history-button.tsx';
import { useRecorder } from '../recorder.tsx';
import { Blank } from '../ui/feedback.tsx';

export function NoRuns(): ReactNode {
  const recorder = useRecorder();
  return (
    <Blank title="No runs yet">
      <div className="ways">
        {recorder?.conversationAccess === null ? (
          <section className="way">
            <Unplug />
            <h3>Record in a gateway</h3>
            <p>
              {recorder.servesFleet
                ? "Set the plugin's mirror option on each gateway to this database, and its runs are copied here."
                : 'This service has no gateway. Install the plugin in OpenClaw, and each turn of an agent is recorded.'}
            </p>
          </section>
        ) : (
          <section className="way">
            <MessageSquare />
            <h3>Talk to an agent</h3>
            <p>
              {recorder?.recording === false
                ? 'Fix the problem shown above, then send a message on any channel.'
                : 'Send a message on any channel. The turn appears here as it happens.'}
            </p>
          </section>
        )}
        <HistoryButton className="way">
          <History />
          <h3>Import the history</h3>
          <p>Bring in the sessions that this gateway has had, but for those that are excluded.</p>
        </HistoryButton>
        <ImportButton className="way">
          <FileUp />
          <h3>Import a file</h3>
          <p>Choose transcripts or exports, or drop them or their folder on this page.</p>
        </ImportButton>
      </div>
    </Blank>
  );
}
