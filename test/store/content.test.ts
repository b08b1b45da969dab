import { expect, test } from 'vitest';
import { Content } from '../../src/recording/content.ts';
import { scratchStore } from '../support/scratch.ts';
import { finishedRun, noise } from './helpers.ts';

test('values come back in the order asked, whatever their size, and whether cached, repeated or missing', async () => {
  const { store } = await scratchStore();
  const lengths = [10, 300, 2000, 15_000, 60_000];
  const texts = Array.from({ length: 900 }, (_, n) => `${n} 季度 ${noise(n, n % 40 < 5 ? lengths[n % 5] : 400)}`);
  await store.saveRun(finishedRun('run'));
  await store.appendCheckpoint({ checkpointId: 'c', runId: 'run', boundary: 'before_model_call', messages: texts });
  const hashOf = (text) => Content.of(text).hash;
  const some = texts.filter((_, n) => n % 3 === 0);
  expect(await store.reader.values(some.map(hashOf))).toEqual(some);

  const asked = texts.toReversed().flatMap((text, n) => (n % 100 ? [text] : [text, undefined, text]));
  expect(await store.reader.values(asked.map((text) => hashOf(text ?? 'never stored')))).toEqual(asked);
});

test('a recurring value has the hash of its text today, even if it was changed in place', () => {
  const tools = [{ name: 'a' }];
  for (const name of 'abaccdefgab') {
    tools[0].name = name;
    const { hash, json } = Content.of(tools);
    expect(Content.ofRecurring(tools)).toMatchObject({ hash, json });
  }
});
