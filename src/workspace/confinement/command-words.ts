import { homedir } from 'node:os';
import { basename, isAbsolute, sep } from 'node:path';
import { parse, type SyntaxNode } from 'unbash';

export interface CommandWords {
  /** Each program by its name, with its arguments. */
  programs: { name: string; args: string[] }[];
  /** Every argument and redirection as an absolute path, whether it is meant as one or not. */
  paths: string[];
  /** The folder that its `cd`s lead to. */
  endsIn: string;
}

/** A pattern stands for the folder that it looks in. `..` is kept, since a symlink may come before it. */
export function absolutePath(word: string, cwd: string): string {
  const path = word
    .replace(/^--?[\w-]+=/, '')
    .replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => homedir())
    .replace(/(^|\/)[^/]*[*?].*$/s, '$1');
  return isAbsolute(path) ? path : cwd + sep + path;
}

/** What a command names, without running it. The text of a here-document is not part of that. */
export function wordsOf(command: string, cwd: string): CommandWords {
  const words: CommandWords = { programs: [], paths: [], endsIn: cwd };
  // The parser makes nested nodes only when they are read, and serializing is its way to read them all.
  JSON.stringify(parse(command), (_, node: SyntaxNode | undefined) => {
    if (node?.type === 'Redirect' && node.target) words.paths.push(absolutePath(node.target.value, words.endsIn));
    if (node?.type !== 'Command' || !node.name) return node;
    const args = node.suffix.flatMap((part) => (part.type === 'Word' ? part.value : []));
    const name = basename(node.name.value);
    words.programs.push({ name, args });
    const mayBePaths = ['echo', 'printf'].includes(name) ? [] : [node.name.value, ...args];
    words.paths.push(...mayBePaths.map((word) => absolutePath(word, words.endsIn)));
    if (name === 'cd' && args[0] !== undefined) words.endsIn = absolutePath(args[0], words.endsIn);
    return node;
  });
  return words;
}
