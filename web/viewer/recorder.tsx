import type { ReactNode } from 'react';
import { RecorderDocument, type RecorderQuery } from '../generated/graphql.ts';
import { dateTime } from './format.ts';
import { everyRun, useRequest } from './queries.ts';

export type RecorderStatus = RecorderQuery['recorderStatus'];

export function useRecorder(): RecorderStatus | undefined {
  return useRequest(RecorderDocument, {}, { watch: everyRun, pauseMs: 3000, pollMs: 15_000 }).data?.recorderStatus;
}

function describe(status: RecorderStatus): [tone: string, label: string, hint: string] {
  const { problems, recording, lastEventAt, servesFleet } = status;
  if (servesFleet) return [problems.length > 0 ? 'bad' : 'good', 'Fleet', 'Gateways copy their runs to this database.'];
  if (problems.length > 0) return recording ? ['warn', 'Recording, with problems', ''] : ['bad', 'Not recording', ''];
  if (lastEventAt) return ['good', 'Recording', `The last event came at ${dateTime(lastEventAt)}.`];
  if (recording) return ['warn', 'No events yet', 'The recorder has had no event since the gateway started.'];
  return ['', 'No gateway', 'This service runs by itself: it shows and imports runs, but records none.'];
}

export function RecorderState({ status }: { status: RecorderStatus }): ReactNode {
  const [tone, label, hint] = describe(status);
  return (
    <span className="recorder" title={hint}>
      <i className={`dot ${tone}`} /> <span className="label">{label}</span>
    </span>
  );
}
