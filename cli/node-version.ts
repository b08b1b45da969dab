const [MAJOR, MINOR] = [24, 16];

/** What to tell the user of a Node that is too old. This file must itself load on such a Node. */
export function nodeProblem(version: string): string | undefined {
  const [major = 0, minor = 0] = version.split('.').map(Number);
  if (major > MAJOR || (major === MAJOR && minor >= MINOR)) return undefined;
  return `ocdt needs Node ${MAJOR}.${MINOR} or later, and this is Node ${version}. Install a newer one: https://nodejs.org`;
}
