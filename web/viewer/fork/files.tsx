import type { ReactNode } from 'react';
import { keyed } from '../format.ts';
import { type Choices, RemoveButton, Select, TextButton, TextField } from '../ui/controls.tsx';
import { Section } from '../ui/feedback.tsx';
import type { FileDraft } from './draft.ts';
import type { FormProps } from './fields.tsx';

const WAYS: Choices<FileDraft['way']> = [
  ['append', 'Add to its end'],
  ['text', 'Replace its text'],
  ['current', "Take today's"],
];

const NEW_FILE: FileDraft = { path: '', way: 'append', text: '' };

/** Changes to files that the fork alone sees. */
export function FileFields({ draft: { files }, set }: FormProps): ReactNode {
  return (
    <Section
      title="Files"
      aside={<TextButton onClick={() => set({ files: [...files, NEW_FILE] })}>Change a file</TextButton>}
    >
      {files.length === 0 && (
        <p className="faint">Try a change to a skill or any other file. The real one stays as it is.</p>
      )}
      {keyed(files).map(([at, file]) => {
        const change = (fields: Partial<FileDraft>): void => set({ files: files.with(at, { ...file, ...fields }) });
        return (
          <fieldset key={at} className="rule" aria-label={`File ${at + 1}`}>
            <TextField
              label="Path"
              hint="skills/report/SKILL.md"
              value={file.path}
              onChange={(path) => change({ path })}
            />
            <div className="line">
              <Select label="Change" value={file.way} choices={WAYS} onChange={(way) => change({ way })} />
              <span className="grow" />
              <RemoveButton label="Remove this change" onClick={() => set({ files: files.toSpliced(at, 1) })} />
            </div>
            {file.way !== 'current' && (
              <textarea
                aria-label="Text"
                value={file.text}
                onChange={(event) => change({ text: event.target.value })}
              />
            )}
          </fieldset>
        );
      })}
    </Section>
  );
}
