import { createContext, Script } from 'node:vm';
import { isRecord } from '../../model/json.ts';

const TIME_LIMIT_MS = 1000;

const test = new Script('pattern.test(text)');
let sandbox: Record<string, unknown> | undefined;

/** Throws if the pattern backtracks for too long. A script's time limit is the one way to interrupt a match. */
export function matchesInTime(pattern: RegExp, text: string): boolean {
  sandbox ??= createContext({});
  Object.assign(sandbox, { pattern, text });
  try {
    return test.runInContext(sandbox, { timeout: TIME_LIMIT_MS }) === true;
  } catch (error) {
    if (!isRecord(error) || error.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error(`The regular expression ${pattern} was stopped after ${TIME_LIMIT_MS} ms. Simplify it.`);
  } finally {
    sandbox.text = undefined;
  }
}
