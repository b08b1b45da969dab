import { FileUp, MessageSquare, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { ImportButton } from '../import/import-button.tsx';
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
                ? 'Mend the problem shown above, then send a message on any channel.'
                : 'Send a message on any channel. The turn appears here as it happens.'}
            </p>
          </section>
        )}
        <ImportButton className="way">
          <FileUp />
          <h3>Import a past session</h3>
          <p>
            Choose files, or drop them or their folder on this page. OpenClaw's session files are under{' '}
            <code>~/.openclaw/agents/main/sessions</code>.
          </p>
        </ImportButton>
      </div>
    </Blank>
  );
}
