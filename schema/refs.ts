import type { AnyNode } from '../src/app/lookups.ts';
import type { CheckpointHeader } from '../src/model/checkpoint.ts';
import type { DebugRun } from '../src/model/run.ts';
import type { ModelStep, ToolStep } from '../src/model/steps.ts';
import { builder } from './builder.ts';
import { connectionOf } from './connection.ts';

// The types that link to each other are named here and defined in types/, so that their files import no cycle.

export type Call = ToolStep<CheckpointHeader>;

export const NodeRef = builder.interfaceRef<AnyNode>('Node');
export const RunRef = builder.objectRef<DebugRun>('DebugRun');
export const CheckpointRef = builder.objectRef<CheckpointHeader>('Checkpoint');
export const ToolCallRef = builder.objectRef<Call>('ToolCall');
export const ModelCallRef = builder.objectRef<ModelStep<CheckpointHeader>>('ModelCall');

export const RunConnection = connectionOf(RunRef, 'runs');
export const CheckpointConnection = connectionOf(CheckpointRef, 'checkpoints');
export const ToolCallConnection = connectionOf(ToolCallRef, 'tool calls');
export const ModelCallConnection = connectionOf(ModelCallRef, 'model calls');
