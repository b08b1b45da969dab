import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { rules as presetRules } from '@secretlint/secretlint-rule-preset-recommend';

// It is on by default, and keeps every mark for the life of the process.
secretLintProfiler.setEnabled(false);

/**
 * With `filter-comments`, a recorded "secretlint-disable" would let secrets through. The other two hide a whole URL,
 * where a rule of ours hides its password alone.
 */
const LEFT_OUT = /-(filter-comments|basicauth|database-connection-string)$/;

const rules = presetRules.filter(({ meta }) => !LEFT_OUT.test(meta.id)).map((rule) => ({ id: rule.meta.id, rule }));

/** The secrets that secretlint's recommended rules find in a text. */
export async function lintedSecrets(content: string): Promise<string[]> {
  const { messages } = await lintSource({
    source: { content, filePath: 'export.txt', ext: '.txt', contentType: 'text' },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  return messages.map(({ range: [start, end], data }) => {
    // Some rules give a range that starts at the secret's label and ends inside it, but they quote it exactly.
    const quoted = Object.values(data ?? {}).filter(
      (value): value is string => typeof value === 'string' && value.length >= end - start,
    );
    return quoted.find((value) => content.includes(value)) ?? content.slice(start, end);
  });
}
