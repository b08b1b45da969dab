import { messageOf } from '../../src/client/errors.ts';
import { useSettled } from './hooks.ts';
import { useLoaded } from './queries.ts';
import { inFormWords } from './refusals.ts';
import { session } from './session.ts';
import { useStore } from './store.ts';

interface Planned<Input, Plan> {
  /** Undefined while the form cannot be sent. */
  input?: Input;
  /** The latest plan that the service accepted. */
  plan?: Plan;
  /** Why the form cannot be sent, in its own words. */
  problem?: string;
  /** The plan is that of this very input, so nothing starts on an older plan's word. */
  isReady: boolean;
}

/** Asks the service what a form would do, as it is filled in. `inputOf` may throw, and gives undefined to wait. */
export function usePlan<Input, Plan extends { userErrors: { message: string }[] }>(
  name: string,
  inputOf: () => Input | undefined,
  load: (input: Input, signal: AbortSignal) => Promise<Plan>,
): Planned<Input, Plan> {
  const { authorized } = useStore(session);
  let input: Input | undefined;
  let fault: string | undefined;
  try {
    input = inputOf();
  } catch (error) {
    fault = messageOf(error);
  }
  const text = input ? JSON.stringify(input) : '';
  const settled = useSettled(text);
  const { data, error, stale } = useLoaded<Plan | null>(
    [name, settled, authorized],
    async (signal) => (settled ? load(JSON.parse(settled), signal) : null),
    // The cause of a refusal may pass, as when the service was busy or a file was missing.
    { retryIf: (plan) => Boolean((plan as Plan | null)?.userErrors.length) },
  );
  const refusal = data?.userErrors.map(({ message }) => inFormWords(message)).join('\n') || undefined;
  const problem = fault ?? error ?? refusal;
  const plan = problem ? undefined : (data ?? undefined);
  return { input, plan, problem, isReady: plan !== undefined && !stale && settled === text };
}
