import { createHash } from 'node:crypto';
import { Redactor } from '../../src/export/redaction/redactor.ts';

/** Made-up key material, put together here so that no scanner takes the tests for a leak. */
export const random = (length: number, seed = 0) =>
  createHash('shake256', { outputLength: length * 2 })
    .update(`${length} ${seed}`)
    .digest('base64')
    .replace(/\W/g, '')
    .slice(0, length);
export const OPENAI = `sk-proj-${random(74)}T3BlbkFJ${random(74)}`;

export async function redacted(value) {
  const redactor = new Redactor();
  await redactor.learn(value);
  await redactor.finishLearning();
  return redactor.redact(value);
}
