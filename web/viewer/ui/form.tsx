import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { messageOf } from '../../../src/client/errors.ts';
import { session } from '../session.ts';
import { SignInForm } from '../sign-in.tsx';
import { useStore } from '../store.ts';
import { isRepeatClick, useAction } from './action.ts';
import { Callout } from './feedback.tsx';
import { notifyFailure } from './notices.tsx';

interface FormProps {
  /** What the button says. */
  action: ReactNode;
  /** Stands beside the button. */
  note?: ReactNode;
  /** What is wrong with the form as it stands. */
  problem?: string;
  ready?: boolean;
  needsToken?: boolean;
  className?: string;
  /** What it throws is shown, until the form is changed or sent again. */
  onSubmit(): unknown;
  children: ReactNode;
}

/** In a text area, Enter alone starts a new line. */
function submitByKey(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
}

/** A form that is loaded after its dialog opened would leave the focus on Close. */
function takeFocus(form: HTMLFormElement | null): void {
  if (form?.closest('dialog[open]')) form.querySelector<HTMLElement>('input, textarea')?.focus();
}

/** Fields with one button, which Enter presses too. It is never sent twice at once. */
export function Form(props: FormProps): ReactNode {
  const { action, note, problem, ready = true, needsToken, className = 'form', onSubmit, children } = props;
  const id = useId();
  const lacksToken = !useStore(session).authorized && needsToken;
  const [failure, setFailure] = useState<string>();
  const [run, isBusy] = useAction((error) => setFailure(messageOf(error)));
  const canSubmit = ready && !problem && !lacksToken;
  const shown = problem ?? failure;
  return (
    <div className={className}>
      <form
        id={id}
        ref={takeFocus}
        className="fields"
        onKeyDown={submitByKey}
        onChange={() => setFailure(undefined)}
        onClick={({ target }) => (target as Element).closest('button') && setFailure(undefined)}
        onSubmit={(event) => {
          event.preventDefault();
          setFailure(undefined);
          if (canSubmit) run(onSubmit);
        }}
      >
        {children}
      </form>
      {shown && <Callout tone="bad">{shown}</Callout>}
      {lacksToken && <SignInForm />}
      <div className="line form-foot">
        <span className="grow faint">{lacksToken ? 'This needs the token.' : note}</span>
        <button
          type="submit"
          form={id}
          className="button primary"
          disabled={!canSubmit || isBusy}
          onClick={(event) => isRepeatClick(event) && event.preventDefault()}
        >
          {action}
        </button>
      </div>
    </div>
  );
}

/** A button that asks something of the service. A double click counts as one, and a failure becomes a notice. */
export function ActionButton({
  onClick,
  disabled,
  className = 'button',
  ...rest
}: Omit<ComponentProps<'button'>, 'onClick'> & { onClick(): unknown }): ReactNode {
  const [run, isBusy] = useAction(notifyFailure);
  return (
    <button
      {...rest}
      type="button"
      className={className}
      disabled={disabled}
      aria-busy={isBusy}
      onClick={(event) => isRepeatClick(event) || run(onClick)}
    />
  );
}
