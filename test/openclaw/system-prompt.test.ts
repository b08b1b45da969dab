import { expect, test } from 'vitest';
import { inRecordedSession, withFiles } from '../../plugin/openclaw/model/system-prompt.ts';

/** A prompt in OpenClaw's layout. The gateway's tests compare with real ones. */
const promptWith = ({ tools, files, session, guidance = '' }) =>
  [
    'You are an assistant.',
    '## Tooling',
    ...tools,
    '## Workspace Files (injected)',
    '# Project Context',
    'Loaded project context:',
    ...Object.entries(files).map(([name, text]) => `## /w/${name}\n${text}`),
    '<!-- /openclaw:attempt:STABLE -->\n<!-- OPENCLAW_CACHE_BOUNDARY -->',
    session,
    `Runtime: agent=main${guidance}`,
  ].join('\n');

const RECORDED = {
  tools: ['- message: Send.', '- save: Old.'],
  files: { 'AGENTS.md': 'Old rules.' },
  session: 'Current date: Monday\n## Subagent Context\nCount the rows.',
};

test("today's agent keeps the recorded date, session and choice of tools, and a sub-agent gets no private file", () => {
  const guidance = "\n\nA plugin's guidance.";
  const today = promptWith({
    tools: ['- added: New.', '- save: Fixed, at $& each.'],
    files: { 'AGENTS.md': 'New rules.', 'SOUL.md': 'Kind.', 'MEMORY.md': 'Private.' },
    session: 'Current date: Friday',
    guidance,
  });
  expect(inRecordedSession(today, promptWith(RECORDED), { sessionKey: 'agent:main:subagent:1' })).toBe(
    promptWith({
      ...RECORDED,
      tools: ['- message: Send.', '- save: Fixed, at $& each.'],
      files: { 'AGENTS.md': 'New rules.' },
      guidance,
    }),
  );
});

test("an edited file is cut to the host's limit, and a group's prompt gets no memory", () => {
  const agent = {
    config: {},
    agentId: 'main',
    facts: { sessionKey: 'agent:main:telegram:group:7', workspaceDir: '/w' },
  };
  const files = [
    { path: 'AGENTS.md', text: 'A rule.\n'.repeat(10_000) },
    { path: 'MEMORY.md', text: 'Private.' },
  ];
  const prompt = withFiles(promptWith(RECORDED), files, agent);
  expect(prompt).toMatch(/## \/w\/AGENTS.md\nA rule.*truncated/s);
  expect(prompt.length).toBeLessThan(21_000);
  expect(prompt).not.toContain('Private.');
  expect(withFiles(promptWith(RECORDED), [{ path: 'notes.md', text: 'x' }], agent)).toBe(promptWith(RECORDED));
});
