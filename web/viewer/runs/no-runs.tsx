import { FileUp, MessageSquare, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useRecorder } from '../recorder.tsx';
import { Blank } from '../ui/feedback.tsx';

export function NoRuns(): ReactNode {
  const recorder = useRecorder();
  return (
    <Blank title="No runs yet">
      <div className="ways">
        {recorder?.conversationAccess === null ? (
          <section>
            <Unplug />
            <h3>Record in a gateway</h3>
            <p>This service has no gateway. Install the plugin in OpenClaw, and each turn of an agent is recorded.</p>
          </section>
        ) : (
          <section>
            <MessageSquare />
            <h3>Talk to an agent</h3>
            <p>
              {recorder?.recording === false
                ? 'Mend the problem shown above, then send a message on any channel.'
                : 'Send a message on any channel. The turn appears here as it happens.'}
            </p>
          </section>
        )}
        <section>
          <FileUp />
          <h3>Import a past session</h3>
          <p>Drop a session transcript, a trajectory or an export anywhere on this page.</p>
        </section>
      </div>
    </Blank>
  );
}
