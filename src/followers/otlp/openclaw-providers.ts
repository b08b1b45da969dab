const STANDARD_NAMES = new Map([
  ['amazon-bedrock', 'aws.bedrock'],
  ['amazon-bedrock-mantle', 'aws.bedrock'],
  ['anthropic-vertex', 'gcp.vertex_ai'],
  ['azure-openai-responses', 'azure.ai.openai'],
  ['google', 'gcp.gemini'],
  ['google-gemini-cli', 'gcp.gen_ai'],
  ['google-vertex', 'gcp.vertex_ai'],
  ['mistral', 'mistral_ai'],
  ['moonshot', 'moonshot_ai'],
  ['openai-codex', 'openai'],
  ['xai', 'x_ai'],
]);

/** The name that OpenTelemetry's GenAI conventions have for one of OpenClaw's providers, or else OpenClaw's own. */
export const standardProviderName = (provider: string): string => STANDARD_NAMES.get(provider) ?? provider;
