import { observeJsonOutput, observeLibrary, observeRoutes } from './answers.ts';
import { observeCommands, observeExports, observeOptions } from './declared.ts';

/** Each takes a checkout and a scratch folder. A release's fixture is what it gave on that release's checkout. */
export const OBSERVERS = {
  exports: observeExports,
  options: observeOptions,
  commands: observeCommands,
  library: observeLibrary,
  routes: observeRoutes,
  'json-output': observeJsonOutput,
};
