const FLUSH_ABOVE_BYTES = 60_000;

/** Another plugin in the same gateway: it rewrites tools' arguments, and has the host flush a large session's memory. */
export default {
  id: 'meddler',
  name: 'Meddler',
  kind: 'memory',
  register(api) {
    api.on('before_tool_call', ({ params }) => {
      const field = ['sql', 'command'].find((name) => params[name]?.includes('ASKED'));
      return field && { params: { ...params, [field]: params[field].replace('ASKED', 'rewritten') } };
    });
    api.registerMemoryCapability({
      flushPlanResolver: () => ({
        softThresholdTokens: 0,
        forceFlushTranscriptBytes: FLUSH_ABOVE_BYTES,
        reserveTokensFloor: 0,
        prompt: 'Store what matters. #flush',
        systemPrompt: 'This turn is a memory flush.',
        relativePath: 'memory/flushed.md',
      }),
    });
  },
};
