export { DiffEngine } from '../src/diff/diff-engine.ts';
export type { Compared, JsonChange, RunDiff, StepDiff, TextDiff, ToolCallDiff } from '../src/diff/types.ts';
export { type AssembledContext, DebugContextEngine } from '../src/fork/context-engine.ts';
export { ForkEngine, type ForkSession } from '../src/fork/fork-engine.ts';
export { type CapturedOutput, ReplayProvider } from '../src/fork/replay-provider.ts';
export { createToolIntercept, type Interception, type ToolIntercept } from '../src/fork/tool-intercept.ts';
export type {
  Boundary,
  Checkpoint,
  CheckpointInput,
  ContextRef,
  ExpandedContext,
  ModelConfig,
  Origin,
  ToolCallRecord,
} from '../src/model/checkpoint.ts';
export type { ForkConfig, ForkEdits, Mock, ModelMode, ToolPolicy } from '../src/model/fork-config.ts';
export type { Message } from '../src/model/message.ts';
export type { DebugRun, RunMode, RunStatus } from '../src/model/run.ts';
export type { Usage } from '../src/model/usage.ts';
export type * from '../src/recording/events.ts';
export type { Options } from '../src/settings.ts';
export { CheckpointStore, type StoreOptions } from '../src/store/checkpoint-store.ts';
export { createPlugin, type Plugin } from './create-plugin.ts';
