import { ListFilter } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { type Choices, Segmented, TextField } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';
import { DATE_FILTERS, FLAG_FILTERS, flagOf, TEXT_FILTERS } from './filter.ts';

const FLAG_CHOICES: Choices<string> = [
  ['', 'Any'],
  ['yes', 'Yes'],
  ['no', 'No'],
];

const choiceOf = (flag: boolean | undefined): string => (flag === undefined ? '' : flag ? 'yes' : 'no');

export function MoreFilters({
  params,
  onChange,
}: {
  params: URLSearchParams;
  onChange(name: string, value: string): void;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const bind = (name: string) => ({
    value: params.get(name) ?? '',
    onChange: (value: string) => onChange(name, value),
  });
  return (
    <>
      <button type="button" className="button quiet" onClick={() => setOpen(true)}>
        <ListFilter /> More filters
      </button>
      {isOpen && (
        <Dialog title="More filters" onClose={() => setOpen(false)}>
          <Form action="Done" note="Each filter holds as you type." onSubmit={() => setOpen(false)}>
            {Object.entries(FLAG_FILTERS).map(([name, label]) => (
              <div key={name} className="field">
                <span>{label}</span>
                <Segmented
                  label={label}
                  choices={FLAG_CHOICES}
                  {...bind(name)}
                  value={choiceOf(flagOf(params.get(name)))}
                />
              </div>
            ))}
            {Object.entries(TEXT_FILTERS).map(([name, label]) => (
              <TextField key={name} label={label} {...bind(name)} />
            ))}
            {Object.entries(DATE_FILTERS).map(([name, label]) => (
              <label key={name} className="field">
                <span>{label}</span>
                <input
                  type="date"
                  defaultValue={params.get(name) ?? ''}
                  onChange={({ target }) => onChange(name, target.value)}
                />
              </label>
            ))}
          </Form>
        </Dialog>
      )}
    </>
  );
}
