import { type Answerer, reuseOf } from './answer.ts';

/** For a tool that only reads the workspace, but cannot be pointed at a private copy. */
export const fromFiles: Answerer = async ({ call, files }) =>
  files && call.resultFrom ? reuseOf({ result: await call.resultFrom(files) }, 'from_files') : undefined;
