// Writes two files back and forth until it is killed.
import { replaceOwnFiles } from '../../src/experiments/fix/own-files.ts';

const texts = ['old\n'.repeat(100_000), 'new\n'.repeat(100_000)];
for (;;) {
  const [from, to] = texts;
  await replaceOwnFiles(
    process.argv[2],
    ['AGENTS.md', 'SOUL.md'].map((path) => ({ path, from, to })),
    { whenChanged: 'is torn' },
  );
  console.log('written');
  texts.reverse();
}
