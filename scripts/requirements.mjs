const numbers = (version) => version.replace(/^v/, '').split('.').map(Number);

function compare(version, bound) {
  const [have, want] = [numbers(version), numbers(bound)];
  return have.map((part, at) => part - (want[at] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

/** Reads only `>=`, `<` and `||`, since this runs before any library is installed. */
export function satisfies(version, range) {
  const holds = (rule) =>
    rule.startsWith('>=') ? compare(version, rule.slice(2)) >= 0 : compare(version, rule.slice(1)) < 0;
  return range.split('||').some((rules) => rules.trim().split(/\s+/).every(holds));
}

export function thisMachine() {
  const isGlibc = process.platform === 'linux' && process.report.getReport().header.glibcVersionRuntime;
  return { os: process.platform, cpu: process.arch, libc: isGlibc ? 'glibc' : 'musl' };
}

/**
 * The first package of the lockfile that is not installed as locked. An older Node silently leaves out the optional
 * packages whose `engines` it fails, so those count as missing if they are meant for this machine.
 */
export function firstStalePackage(locked, installed, machine) {
  const isForMachine = (entry) =>
    entry.os?.includes(machine.os) && entry.cpu?.includes(machine.cpu) && (entry.libc?.includes(machine.libc) ?? true);
  return Object.keys(locked).find((path) => {
    const entry = locked[path];
    if (path === '') return false;
    if (installed[path]) return installed[path].version !== entry.version;
    return !entry.optional || Boolean(entry.engines?.node && isForMachine(entry));
  });
}
