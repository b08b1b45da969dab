// Notes what a checkout declares: its exports, options, commands and operations.
import { EventEmitter } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { pathToFileURL } from 'node:url';

export const load = (root: string, path: string) => import(pathToFileURL(join(root, path)).href);
const readJson = (root: string, path: string) => JSON.parse(readFileSync(join(root, path), 'utf8'));
export const sorted = (lines: string[]) => [...new Set(lines)].sort();

/** The entry points of the package, and what each exports at run time. */
export async function observeExports(root: string) {
  const { name, exports, bin } = readJson(root, 'package.json');
  const seen = { package: [`name: ${name}`, ...Object.keys(exports), ...Object.keys(bin).map((key) => `bin: ${key}`)] };
  for (const [entry, target] of Object.entries(exports)) {
    if (typeof target === 'string') continue;
    const module = await load(root, target.default.replace('./dist/', '').replace(/\.js$/, '.ts'));
    seen[entry] = sorted(Object.entries(module).map(([key, value]) => `${key}: ${typeof value}`));
    if (module.default) seen[entry].push(`id: ${module.default.id}`, `register: ${typeof module.default.register}`);
  }
  return seen;
}

/** The options as the plugin's manifest declares them, and the values that the library takes with none given. */
export async function observeOptions(root: string) {
  const linesOf = ({ properties = {} }, path = '') =>
    Object.entries(properties).flatMap(([key, option]) => [
      `${path}${key}: ${option.type}`,
      ...(option.enum ?? []).map((value) => `${path}${key} takes ${value}`),
      ...linesOf(option, `${path}${key}.`),
    ]);
  const { optionsSchema } = await load(root, 'src/settings.ts');
  const { id, configSchema, cliCommands } = readJson(root, 'openclaw.plugin.json');
  return {
    manifest: [`id: ${id}`, ...cliCommands.map(({ name }) => `command: ${name}`), ...sorted(linesOf(configSchema))],
    defaults: Object.entries(optionsSchema.parse({})).map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
  };
}

export async function runCommand(root: string, argv: string[], env: object, stdin = '') {
  const { runCli } = await load(root, 'cli/program.ts');
  const printed = { stdout: '', stderr: '' };
  const stream = (name) =>
    new PassThrough({ encoding: 'utf8' }).on('data', (text) => {
      printed[name] += text;
    });
  const streams = { stdin: Readable.from([Buffer.from(stdin)]), stdout: stream('stdout'), stderr: stream('stderr') };
  const code = await runCli(argv, {}, Object.assign(new EventEmitter(), streams, { env }));
  await new Promise(setImmediate);
  return { code, ...printed };
}

/** An argument as help prints it, and the narrower forms that it stands in for. */
function formsOf(argument: string): string[] {
  const names = argument.includes('...') ? ['value', 'value...'] : ['value'];
  return names.flatMap((name) => (argument.startsWith('[') ? [`<${name}>`, `[${name}]`] : [`<${name}>`]));
}

/** Each command's arguments, flags, choices and defaults, as its help lists them. */
export async function observeCommands(root: string) {
  const help = async (...argv: string[]) => (await runCommand(root, [...argv, '--help'], {})).stdout;
  const names = [...(await help()).matchAll(/^ {2}(?!ocdt)([a-z]+) /gm)].map(([, name]) => name);
  const seen = {};
  for (const name of names) {
    const text = await help(name);
    const [, args] = /^Usage: ocdt \S+ \[options\](.*)$/m.exec(text);
    const lines = [...args.matchAll(/\S+/g)].flatMap(([arg], at) =>
      formsOf(arg).map((form) => `argument ${at}: ${form}`),
    );
    for (const entry of text.split(/\n(?= {2}-|\S)/).filter((part) => part.startsWith('  -'))) {
      const flat = entry.replace(/\s+/g, ' ');
      const [, short, long, value] = /^ (?:(-\w), )?(--[\w-]+)( <| \[)?/.exec(flat);
      const choices = /choices: ((?:"[^"]*",? ?)+)/.exec(flat)?.[1].match(/"[^"]*"/g) ?? [];
      const preset = /default: ([^)]*)\)/.exec(flat)?.[1];
      lines.push(value ? `${long} <value>` : long, short && `${short} is ${long}`, preset && `${long} = ${preset}`);
      lines.push(...choices.map((choice) => `${long} takes ${choice}`));
    }
    seen[name] = lines.filter(Boolean);
  }
  return seen;
}

/** The text of each operation that the typed client has. */
export async function observeClientOperations(root: string): Promise<Record<string, string>> {
  const documents = Object.entries(await load(root, 'src/client/index.ts')).filter(([name]) =>
    name.endsWith('Document'),
  );
  return Object.fromEntries(documents.map(([name, document]) => [name, String(document)]));
}

/** The names of the types that an entry point exports. */
export function observeTypeNames(root: string, path: string): string[] {
  const source = readFileSync(join(root, path), 'utf8');
  const declared = [...source.matchAll(/^export (?:type|interface) (\w+)/gm)].map(([, name]) => name);
  const passedOn = [...source.matchAll(/^export (type )?(?:\{([^}]*)\}|\*) from '(.*)'/gm)].flatMap(
    ([, onlyTypes, names, from]) =>
      names === undefined
        ? observeTypeNames(root, join(path, '..', from))
        : [...names.matchAll(onlyTypes ? /(\w+)/g : /type (\w+)/g)].map(([, name]) => name),
  );
  return sorted([...declared, ...passedOn]);
}
