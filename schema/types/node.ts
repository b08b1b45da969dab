import { sessionNodeId, sessionWithId, turnsOf } from '../../src/sessions/session.ts';
import { builder } from '../builder.ts';
import type { Context } from '../context.ts';
import type { Loaders } from '../loaders.ts';
import { type AnyNode, NodeRef } from '../refs.ts';

const PREFIX_MATCHES = 10;

function identityOf(node: AnyNode): { type: string; id: string } {
  if ('checkpointId' in node) return { type: 'Checkpoint', id: node.checkpointId };
  if ('design' in node) return { type: 'Experiment', id: node.experimentId };
  if ('runId' in node) return { type: 'DebugRun', id: node.runId };
  return 'kind' in node ? { type: 'ToolCall', id: node.id } : { type: 'Session', id: sessionNodeId(node) };
}

NodeRef.implement({
  description: 'Something with an id, which is the same in GraphQL, REST, the `ocdt` command and on disk.',
  resolveType: (node) => identityOf(node).type,
  fields: (t) => ({
    id: t.id({ description: 'Pass it to `node` to read this again.', resolve: (node) => identityOf(node).id }),
  }),
});

/** All that `nodesByPrefix` gives: programs take its nodes for runs, or parts of runs. */
async function runOrPartOf(id: string, loaders: Loaders): Promise<AnyNode | undefined> {
  const [run, checkpoint, call] = await Promise.all([loaders.run(id), loaders.checkpoint(id), loaders.toolCall(id)]);
  return run ?? checkpoint ?? call;
}

async function nodeOf(id: string, { loaders, services }: Context): Promise<AnyNode | undefined> {
  const node = await runOrPartOf(id, loaders);
  if (node) return node;
  const session = sessionWithId(id);
  if (!session) return services.experiments.get(id);
  return (await loaders.counts.load(turnsOf(session))) > 0 ? session : undefined;
}

builder.queryFields((t) => ({
  node: t.field({
    type: NodeRef,
    nullable: true,
    description: 'A run, checkpoint, tool call, session or experiment, or null if there is none with that id.',
    args: { id: t.arg.id({ required: true, description: 'Its id.' }) },
    resolve: (_, { id }, context) => nodeOf(id, context),
  }),
  nodes: t.field({
    type: [NodeRef],
    nullable: { list: false, items: true },
    description: 'Several nodes, in the order of their ids.',
    args: { ids: t.arg.idList({ required: true, description: 'At most a page of ids.' }) },
    resolve: (_, { ids }, context) => ids.map((id) => nodeOf(id, context)),
  }),
  nodesByPrefix: t.field({
    type: [NodeRef],
    description: `The run or checkpoint with exactly this id, or else up to ${PREFIX_MATCHES} of each whose ids start with it.`,
    extensions: { unpaged: true },
    args: { prefix: t.arg.string({ required: true, description: 'The start of an id.' }) },
    async resolve(_, { prefix }, { loaders, services }) {
      const exact = await runOrPartOf(prefix, loaders);
      if (exact) return [exact];
      const runs = await loaders.queries.load({ filter: { idPrefix: prefix }, limit: PREFIX_MATCHES });
      const ids = await services.store.reader.checkpointIdsStartingWith(prefix, PREFIX_MATCHES);
      const checkpoints = await Promise.all(ids.map((id) => loaders.checkpoint(id)));
      return [...runs, ...checkpoints.filter((checkpoint) => checkpoint !== undefined)];
    },
  }),
}));
