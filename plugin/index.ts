// The library. docs/library.md shows every name here, and a test holds the two together.
export { DiffEngine } from '../src/diff/diff-engine.ts';
export type { RunDiff } from '../src/diff/types.ts';
export { DebugContextEngine } from '../src/fork/context-engine.ts';
export { ForkEngine } from '../src/fork/fork-engine.ts';
export { ReplayProvider } from '../src/fork/replay-provider.ts';
export { createToolIntercept } from '../src/fork/tool-intercept.ts';
export type { Checkpoint, ToolCallRecord } from '../src/model/checkpoint.ts';
export type { ForkConfig } from '../src/model/fork-config.ts';
export type { DebugRun } from '../src/model/run.ts';
export type { CaptureHooks } from '../src/recording/events.ts';
export type { Options } from '../src/settings.ts';
export { CheckpointStore } from '../src/store/checkpoint-store.ts';
export { createPlugin, type Plugin } from './create-plugin.ts';
