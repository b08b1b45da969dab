import { caveatsOfFork, type StandIn } from '../../src/model/basis.ts';
import type { LimitHit, LimitName } from '../../src/model/limit.ts';
import { rerunCaveat } from '../../src/model/runtimes.ts';
import { builder } from '../builder.ts';
import { ToolCallRef } from '../refs.ts';
import { BasisEnum, enumOf } from './enums.ts';
import { ForkDetails } from './fork-details.ts';

const LimitNameEnum = enumOf<LimitName>('LimitName', 'What the debugger limits in a fork.', {
  disk: 'The disk space that a private copy may take.',
  memory: "The memory of a private copy's commands together.",
  processes: "The processes and threads of a private copy's commands together.",
  time: 'The time that a command expectation may take.',
  network: 'A command in a private copy has no network.',
  other_processes: 'A command in a private copy sees no processes but its own.',
  environment: "A command in a private copy gets few of the gateway's variables.",
  refused_tool: 'A fork does not run some tools that a real turn may.',
  outside_copy: 'A private copy has few of the files outside the workspace, and can change none.',
  mounted_path: "A large unrecorded path is mounted from today's workspace, and not every change can be made to it.",
});

const LimitHitRef = builder.objectRef<LimitHit>('LimitHit').implement({
  description: "A limit of the debugger's, which a real turn does not have. A trial that hits one is invalid.",
  fields: (t) => ({
    name: t.expose('name', { type: LimitNameEnum, description: 'Which limit it is.' }),
    message: t.exposeString('message', { description: 'What happened, and what lifts the limit.' }),
  }),
});

builder.objectField(ToolCallRef, 'limit', (t) =>
  t.field({
    type: LimitHitRef,
    nullable: true,
    description: 'In a fork: the limit that the call ran into.',
    resolve: ({ after }) => after?.limit,
  }),
);

const StandInRef = builder.objectRef<StandIn>('StandIn').implement({
  description: 'The calls to one tool that the recording lacks, and that were answered in the same way.',
  fields: (t) => ({
    basis: t.expose('basis', { type: BasisEnum, description: 'How they were answered.' }),
    toolName: t.exposeString('toolName', { description: "The tool's name." }),
    calls: t.exposeInt('calls', { description: 'How many there are.' }),
  }),
});

builder.objectFields(ForkDetails, (t) => ({
  standIns: t.field({
    type: [StandInRef],
    description: 'Its similar, dry-run and looked-up calls, inherited ones too.',
    resolve: (fork) => fork.standIns ?? [],
  }),
  standInCaveats: t.stringList({
    description: 'What a reader has to be told of its `standIns`.',
    resolve: (fork) => caveatsOfFork('This fork', fork.standIns),
  }),
  rerunFrom: t.exposeString('rerunFrom', {
    nullable: true,
    description:
      "The runtime of its source or an ancestor, such as `codex`, if it ran on OpenClaw's built-in one instead.",
  }),
  rerunCaveat: t.string({
    nullable: true,
    description: 'What a reader has to be told of `rerunFrom`.',
    resolve: ({ rerunFrom }) => rerunFrom && rerunCaveat('This fork ran', rerunFrom),
  }),
  staleCalls: t.int({
    description: 'How many of its tool calls are `stale`, inherited ones too. Above 0, its ending may not be true.',
    resolve: (fork) => fork.staleCalls ?? 0,
  }),
  missedCalls: t.int({
    description: 'How many got no result, as the recording has none for them. Above 0, its ending may not be true.',
    resolve: (fork) => fork.missedCalls ?? 0,
  }),
  limit: t.expose('limit', {
    type: LimitHitRef,
    nullable: true,
    description: 'The first limit that it ran into, in an inherited call too. Its ending may then not be true.',
  }),
  waitingFor: t.exposeString('waitingFor', {
    nullable: true,
    description: 'What it is waiting for a person to do, such as to approve a command.',
  }),
}));
