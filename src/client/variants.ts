/**
 * Parts tool policies into those that a comparison's sides share and those that are the change. The sides must differ by
 * the change alone, so a mock or a ban is the change only where there is no other. Beside one, it sets the scene for both.
 */
export function splitPolicies<Entry extends { policy?: string | null }>(
  policies: readonly Entry[],
  hasOtherChange: boolean,
): { shared: Entry[]; changed: Entry[] } {
  const isChange = ({ policy }: Entry): boolean =>
    !hasOtherChange && (policy === 'MOCK_RESULT' || policy === 'FORBID_REPLAY');
  return { shared: policies.filter((entry) => !isChange(entry)), changed: policies.filter(isChange) };
}
