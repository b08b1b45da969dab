import { Braces, Trash2, X } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import type { TypedDocument } from '../../../src/client/client.ts';
import { graphiqlLink } from '../../graphiql/link.ts';
import { isRepeatClick } from './action.ts';

export type Choices<Value> = readonly (readonly [value: Value, label: string])[];

interface ChoiceProps<Value> {
  label: string;
  value: Value;
  choices: Choices<Value>;
  onChange(value: Value): void;
}

export function Segmented<Value extends string>({ label, value, choices, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <fieldset className="segmented" aria-label={label}>
      {choices.map(([choice, text]) => (
        <button key={choice} type="button" aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {text}
        </button>
      ))}
    </fieldset>
  );
}

export function Select<Value extends string>({ label, value, choices, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as Value)}>
      {choices.map(([choice, text]) => (
        <option key={choice} value={choice}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Check({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange(checked: boolean): void;
}): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.target.checked)} /> {label}
    </label>
  );
}

interface TextFieldProps {
  label: string;
  hint?: string;
  inputMode?: 'decimal';
  /** Offered as the user types. Any other text is taken too. */
  suggestions?: readonly string[];
  value: string;
  onChange(value: string): void;
}

export function TextField({ label, hint, suggestions, onChange, ...input }: TextFieldProps): ReactNode {
  const listId = useId();
  return (
    <>
      <label className="field">
        <span>{label}</span>
        <input
          {...input}
          list={suggestions && listId}
          placeholder={hint}
          spellCheck={false}
          onChange={(event) => onChange(event.target.value)}
        />
      </label>
      {suggestions && (
        <datalist id={listId}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
    </>
  );
}

export function RemoveButton({ label, onClick }: { label: string; onClick(): void }): ReactNode {
  return (
    <button
      type="button"
      className="button quiet"
      aria-label={label}
      title={label}
      onClick={(event) => isRepeatClick(event) || onClick()}
    >
      <Trash2 />
    </button>
  );
}

export function TextButton({ onClick, children }: { onClick(): void; children: ReactNode }): ReactNode {
  return (
    <button type="button" className="text-button" onClick={onClick}>
      {children}
    </button>
  );
}

export function CloseButton({ onClick }: { onClick(): void }): ReactNode {
  return (
    <button type="button" className="button quiet" aria-label="Close" onClick={onClick}>
      <X />
    </button>
  );
}

export function GraphiqlLink<Variables extends object>(props: {
  document: TypedDocument<unknown, Variables>;
  variables: NoInfer<Variables>;
}): ReactNode {
  const href = graphiqlLink(props.document.toString(), props.variables);
  return (
    <a
      className="button quiet"
      href={href}
      target="_blank"
      rel="noreferrer"
      aria-label="Open in GraphiQL"
      title="Open in GraphiQL"
    >
      <Braces /> <span className="wide">GraphiQL</span>
    </a>
  );
}
