import { builder } from '../builder.ts';
import type { Loaders } from '../loaders.ts';
import { type AnyNode, NodeRef } from '../refs.ts';

const PREFIX_MATCHES = 10;

NodeRef.implement({
  description: 'Something with an id, which is the same in GraphQL, REST, the `ocdt` command and on disk.',
  resolveType: (node) => ('kind' in node ? 'ToolCall' : 'checkpointId' in node ? 'Checkpoint' : 'DebugRun'),
  fields: (t) => ({
    id: t.id({
      description: 'Pass it to `node` to read this again.',
      resolve: (node) => ('kind' in node ? node.id : 'checkpointId' in node ? node.checkpointId : node.runId),
    }),
  }),
});

async function nodeOf(id: string, loaders: Loaders): Promise<AnyNode | undefined> {
  const [run, checkpoint, call] = await Promise.all([loaders.run(id), loaders.checkpoint(id), loaders.toolCall(id)]);
  return run ?? checkpoint ?? call;
}

builder.queryFields((t) => ({
  node: t.field({
    type: NodeRef,
    nullable: true,
    description: 'A run, checkpoint or tool call, or null if there is none with that id.',
    args: { id: t.arg.id({ required: true, description: 'Its id.' }) },
    resolve: (_, { id }, { loaders }) => nodeOf(id, loaders),
  }),
  nodes: t.field({
    type: [NodeRef],
    nullable: { list: false, items: true },
    description: 'Several nodes, in the order of their ids.',
    args: { ids: t.arg.idList({ required: true, description: 'At most a page of ids.' }) },
    resolve: (_, { ids }, { loaders }) => ids.map((id) => nodeOf(id, loaders)),
  }),
  nodesByPrefix: t.field({
    type: [NodeRef],
    description: `The run or checkpoint with exactly this id, or else up to ${PREFIX_MATCHES} of each whose ids start with it.`,
    extensions: { unpaged: true },
    args: { prefix: t.arg.string({ required: true, description: 'The start of an id.' }) },
    async resolve(_, { prefix }, { loaders, services }) {
      const exact = await nodeOf(prefix, loaders);
      if (exact) return [exact];
      const runs = await loaders.queries.load({ filter: { idPrefix: prefix }, limit: PREFIX_MATCHES });
      const ids = await services.store.reader.checkpointIdsStartingWith(prefix, PREFIX_MATCHES);
      const checkpoints = await Promise.all(ids.map((id) => loaders.checkpoint(id)));
      return [...runs, ...checkpoints.filter((checkpoint) => checkpoint !== undefined)];
    },
  }),
}));
