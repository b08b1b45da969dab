import { type ReactNode, useState } from 'react';
import { messageOf } from '../../src/client/errors.ts';
import { signIn } from './session.ts';
import { Callout } from './ui/feedback.tsx';

export function SignInForm(): ReactNode {
  const [token, setToken] = useState('');
  const [error, setError] = useState<string>();
  return (
    <form
      className="sign-in"
      onSubmit={(event) => {
        event.preventDefault();
        signIn(token.trim()).catch((failure: unknown) => setError(messageOf(failure)));
      }}
    >
      <p>
        Run <code>ocdt open</code> to sign this browser in, or paste the contents of <code>.token</code> from the
        store's folder.
      </p>
      <div className="line">
        <input
          type="password"
          aria-label="Token"
          placeholder="Token"
          autoComplete="off"
          value={token}
          onChange={(event) => {
            setToken(event.target.value);
            setError(undefined);
          }}
        />
        <button type="submit" className="button" disabled={token === ''}>
          Use token
        </button>
      </div>
      {error && <Callout tone="bad">{error}</Callout>}
    </form>
  );
}
