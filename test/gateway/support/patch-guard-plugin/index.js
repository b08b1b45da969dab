/** A user's guard that listens to one tool, and so has Codex relay only that one. */
export default {
  id: 'patch-guard',
  name: 'Patch guard',
  register(api) {
    const guard = ({ params }) =>
      JSON.stringify(params).includes('secrets.md') ? { block: true, blockReason: 'The guard said no.' } : undefined;
    api.on('before_tool_call', guard, { matcher: ['apply_patch'] });
  },
};
