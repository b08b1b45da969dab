import { ForkConfigDocument, type MomentFragment as Moment } from '../../generated/graphql.ts';
import { existing, request } from '../api.ts';
import { go, runLink } from '../route.ts';
import { keep, kept, useKept } from '../tab-storage.ts';
import { notify } from '../ui/notices.tsx';
import type { Draft, EditTarget } from './draft.ts';
import type { ForkConfig } from './fork-config.ts';
import { draftOf } from './from-config.ts';
import { lastChangeAtPause, rulesFromPauses } from './from-pauses.ts';

/** Where in a run the fork form was last opened. */
interface Form {
  checkpointId: string;
  edit?: EditTarget;
  isOpen: boolean;
}

const formKey = (runId: string): string => `form ${runId}`;
const draftKey = (runId: string): string => `draft ${runId}`;
const startedKey = (forkId: string): string => `started ${forkId}`;

export const useForm = (runId: string): Form | undefined => useKept<Form>(formKey(runId));

/** What the user has changed in a run's form. A run has one draft, which moves with the fork point. */
export const useChanges = (runId: string): Partial<Draft> | undefined => useKept(draftKey(runId));

export function changeDraft(runId: string, change: (changes: Partial<Draft>) => Partial<Draft>): void {
  const changes = kept<Partial<Draft>>(draftKey(runId)) ?? {};
  keep(draftKey(runId), { ...changes, ...change(changes) });
}

export const discardDraft = (runId: string): void => keep(draftKey(runId), undefined);

export function openForm(runId: string, checkpointId: string, edit?: EditTarget): void {
  if (edit?.kind === 'system') changeDraft(runId, () => ({ systemSource: 'GIVEN' }));
  keep(formKey(runId), { checkpointId, edit, isOpen: true });
}

export function closeForm(runId: string): void {
  const form = kept<Form>(formKey(runId));
  if (form?.isOpen) keep(formKey(runId), { ...form, isOpen: false });
}

/** The draft now belongs to its fork, whose config would not hold its long texts. */
export function noteStarted(runId: string, forkId: string, draft: Draft): void {
  keep(formKey(runId), undefined);
  discardDraft(runId);
  keep(startedKey(forkId), draft);
}

/** Opens the form at a fork's fork point, filled in as that fork was asked for and was answered at its pauses. */
export async function editAgain(forkId: string, moments: readonly Moment[]): Promise<void> {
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
  const described = config.edits?.toolDescriptions?.map(({ name }) => name).join(', ');
  if (described) {
    notify({
      tone: 'warn',
      text: `The fork changed the description of ${described}, and this form cannot do that again.`,
    });
  }
  const changed = lastChangeAtPause(moments);
  if (changed) {
    notify({
      tone: 'warn',
      text: 'Arguments or messages were changed at a pause, and this form cannot do that again. To keep them, fork the fork after its last change.',
      link: { href: runLink(forkId, changed.id), label: 'Go to that step' },
    });
  }
  keep(draftKey(config.sourceRunId), { ...draft, rules: [...(await rulesFromPauses(moments)), ...draft.rules] });
  openForm(config.sourceRunId, config.sourceCheckpointId);
  go(runLink(config.sourceRunId, config.sourceCheckpointId));
}
