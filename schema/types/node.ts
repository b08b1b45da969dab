import { type AnyNode, findById, findByPrefix, MAX_PREFIX_MATCHES } from '../../src/app/lookups.ts';
import { sessionNodeId } from '../../src/sessions/session.ts';
import { builder } from '../builder.ts';
import { NodeRef } from '../refs.ts';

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

builder.queryFields((t) => ({
  node: t.field({
    type: NodeRef,
    nullable: true,
    description: 'A run, checkpoint, tool call, session or experiment, or null if there is none with that id.',
    args: { id: t.arg.id({ required: true, description: 'Its id.' }) },
    resolve: (_, { id }, context) => findById(context, id),
  }),
  nodes: t.field({
    type: [NodeRef],
    nullable: { list: false, items: true },
    description: 'Several nodes, in the order of their ids.',
    args: { ids: t.arg.idList({ required: true, description: 'At most a page of ids.' }) },
    resolve: (_, { ids }, context) => ids.map((id) => findById(context, id)),
  }),
  nodesByPrefix: t.field({
    type: [NodeRef],
    description: `The run or checkpoint with exactly this id, or else up to ${MAX_PREFIX_MATCHES} of each whose ids start with it, also after a prefix such as \`fork-\` or \`chatcmpl_\`.`,
    extensions: { unpaged: true },
    args: { prefix: t.arg.string({ required: true, description: 'The start of an id.' }) },
    resolve: (_, { prefix }, context) => findByPrefix(context, prefix),
  }),
}));
