const PREFIX = 'tool_search_code:';
const MAX_PART_LENGTH = 120;

/** How the id of every call made from inside the call `parentId` begins, under Tool Search and Code Mode alike. */
export function nestedIdPrefix(parentId: string): string {
  const part = parentId.trim().replace(/[^\w.:-]+/g, '_');
  return `${PREFIX}${part.slice(0, MAX_PART_LENGTH)}:`;
}

export function isNestedId(toolCallId: string): boolean {
  return toolCallId.startsWith(PREFIX);
}
