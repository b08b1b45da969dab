/** Blocks, rewrites or questions a command whose comment asks for that, as a user's guard plugin might. */
export default {
  id: 'guard',
  name: 'Guard',
  register(api) {
    api.on('before_tool_call', ({ params }) => {
      const command = String(params.command);
      const requireApproval = { title: 'Guard', description: 'Run it?' };
      if (command.endsWith('# block')) return { block: true, blockReason: 'The guard said no.' };
      if (command.endsWith('# rewrite')) return { params: { command: `true; ${command}` } };
      if (command.endsWith('# ask')) return { requireApproval };
      if (command.endsWith('# ask and rewrite')) return { requireApproval, params: { command: `true; ${command}` } };
    });
  },
};
