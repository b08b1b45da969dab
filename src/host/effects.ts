/** A part of the world. The path `.` stands for any file. */
export interface Scope {
  files: readonly string[];
  /** All that is not a file of the workspace: databases, services, the network. */
  outside: boolean;
}

/** What a call's result may depend on, and what the call may change. Where its name and arguments do not tell, anything. */
export interface Effects {
  reads: Scope;
  writes: Scope;
}

export const NOTHING: Scope = { files: [], outside: false };
export const FILES: Scope = { files: ['.'], outside: false };
export const OUTSIDE: Scope = { files: [], outside: true };
export const ANYTHING: Scope = { files: ['.'], outside: true };

export const isEmpty = (scope: Scope): boolean => scope.files.length === 0 && !scope.outside;

const contains = (folder: string, path: string): boolean =>
  folder === '.' || folder === path || path.startsWith(`${folder}/`);

export function overlap(a: Scope, b: Scope): boolean {
  return (a.outside && b.outside) || a.files.some((x) => b.files.some((y) => contains(x, y) || contains(y, x)));
}

export function unionOf(all: readonly Effects[]): Effects {
  const join = (scopes: Scope[]): Scope => ({
    files: [...new Set(scopes.flatMap((scope) => scope.files))],
    outside: scopes.some((scope) => scope.outside),
  });
  return { reads: join(all.map((each) => each.reads)), writes: join(all.map((each) => each.writes)) };
}
