import { ForkConfigDocument } from '../../generated/graphql.ts';
import { existing, request } from '../api.ts';
import { go, runLink } from '../route.ts';
import { keep, kept, useKept } from '../tab-storage.ts';
import { notify } from '../ui/notices.tsx';
import type { Draft, EditTarget } from './draft.ts';
import type { ForkConfig } from './fork-config.ts';
import { draftOf } from './from-config.ts';

/** Where in a run the fork form was last opened. */
interface Form {
  checkpointId: string;
  edit?: EditTarget;
  isOpen: boolean;
}

const formKey = (runId: string): string => `form ${runId}`;
const draftKey = (checkpointId: string): string => `draft ${checkpointId}`;
const startedKey = (forkId: string): string => `started ${forkId}`;

export const useForm = (runId: string): Form | undefined => useKept<Form>(formKey(runId));

/** What the user has changed in the form at a checkpoint. */
export const useChanges = (checkpointId: string): Partial<Draft> | undefined => useKept(draftKey(checkpointId));

export function changeDraft(checkpointId: string, change: (changes: Partial<Draft>) => Partial<Draft>): void {
  const changes = kept<Partial<Draft>>(draftKey(checkpointId)) ?? {};
  keep(draftKey(checkpointId), { ...changes, ...change(changes) });
}

export const discardDraft = (checkpointId: string): void => keep(draftKey(checkpointId), undefined);

export function openForm(runId: string, checkpointId: string, edit?: EditTarget): void {
  if (edit?.kind === 'system') changeDraft(checkpointId, () => ({ systemSource: 'GIVEN' }));
  keep(formKey(runId), { checkpointId, edit, isOpen: true });
}

export function closeForm(runId: string): void {
  const form = kept<Form>(formKey(runId));
  if (form?.isOpen) keep(formKey(runId), { ...form, isOpen: false });
}

/** The draft now belongs to its fork, whose config would not hold its long texts. */
export function noteStarted(runId: string, checkpointId: string, forkId: string, draft: Draft): void {
  keep(formKey(runId), undefined);
  discardDraft(checkpointId);
  keep(startedKey(forkId), draft);
}

/** Opens the form at a fork point, filled in as that fork was asked for. */
export async function editAgain(forkId: string): Promise<void> {
  const { run } = await request(ForkConfigDocument, { id: forkId });
  const config = existing(run?.fork ?? null, forkId).config as ForkConfig;
  const started = kept<Draft>(startedKey(forkId));
  const { draft, lost } = started ? { draft: started, lost: [] } : draftOf(config);
  if (lost.length > 0) {
    notify({
      tone: 'warn',
      text: `Too long to be kept with the fork's settings: ${lost.join(', ')}. Copy it from the fork.`,
    });
  }
  keep(draftKey(config.sourceCheckpointId), draft);
  openForm(config.sourceRunId, config.sourceCheckpointId);
  go(runLink(config.sourceRunId, config.sourceCheckpointId));
}
