import { resolveEmbeddedAttemptToolConstructionPlan } from 'openclaw/plugin-sdk/agent-harness-runtime';
import { CATALOGUE_TOOLS, FILE_TOOLS, SHELL_TOOLS } from '../../../src/model/openclaw-tools.ts';

/** The tools of OpenClaw, and of the plugins in its package, that a fork may run. */
const ALLOWED = new Set([
  ...FILE_TOOLS,
  ...SHELL_TOOLS,
  ...CATALOGUE_TOOLS,
  ...words('web_search web_fetch x_search browser code_execution node_inference llm-task view_image pdf'),
  ...words('memory_search memory_get wiki_get wiki_search wiki_status wiki_lint wiki_apply'),
  ...words('file_fetch file_write dir_list dir_fetch'),
  ...words('agents_list sessions_list sessions_history sessions_search conversations_list get_goal'),
  'github_identity_status',
]);

const REFUSED: [reason: string, tools: string[]][] = [
  [
    "it starts or steers another agent, where the fork's tool policies cannot be enforced",
    words('sessions_spawn sessions_send subagents agents_wait sessions_yield conversations_turn openclaw'),
  ],
  ["it schedules agent runs, where the fork's tool policies cannot be enforced", words('automations cron intent')],
  [
    "a fork never delivers to a channel or writes to the user's session",
    [
      ...words('message conversations_send ask_user tts talk_voice heartbeat_respond structured_output transcripts'),
      ...words('sessions session_status progress_card create_goal update_goal suggest_task dismiss_task'),
    ],
  ],
  [
    "it changes the gateway, or uses the gateway's own credentials",
    words('gateway plugins secrets onepassword skill_workshop github_publish crabbox'),
  ],
  [
    "it acts on the user's screen or devices",
    words('screen theme dashboard terminal portal canvas show_widget nodes computer mobile_ui'),
  ],
  ['it wakes the agent when its work is done', words('image_generate music_generate video_generate')],
];

export function isClassified(toolName: string): boolean {
  return ALLOWED.has(toolName) || listedReason(toolName) !== undefined;
}

/** Why no fork may run this tool. Those of the user's own plugins and MCP servers are left to the fork's policies. */
export function reasonNeverToRun(toolName: string): string | undefined {
  if (ALLOWED.has(toolName)) return undefined;
  const unknown = "it is one of OpenClaw's own tools, and is not known to be safe in a fork";
  return listedReason(toolName) ?? (isBuiltIn(toolName) ? unknown : undefined);
}

function listedReason(toolName: string): string | undefined {
  if (toolName.startsWith('workboard_')) return 'it works on a board from which agents are started';
  return REFUSED.find(([, tools]) => tools.includes(toolName))?.[0];
}

/** The host is asked, so that a tool which a later version adds is known for one of its own. */
export function isBuiltIn(toolName: string): boolean {
  const plan = resolveEmbeddedAttemptToolConstructionPlan({ toolsAllow: [toolName] }).codingToolConstructionPlan;
  return !plan.includePluginTools;
}

function words(text: string): string[] {
  return text.split(' ');
}
