import type { Expectation } from '../../model/expectation.ts';
import { toJson } from '../../model/json.ts';

/** An expectation as a clause, such as `the reply does not contain "sorry"`. */
export function describeExpectation(expectation: Expectation): string {
  const { status, replyContains, replyEquals, replyMatches, toolUsed, toolOrder, not } = expectation;
  const { fileExists, fileContains, command, maxSteps, maxTokens, maxCost, rubric } = expectation;
  const is = not ? 'is not' : 'is';
  const contains = not ? 'does not contain' : 'contains';
  const atMost = not ? 'more than' : 'at most';
  if (status !== undefined) return `the status ${is} ${status}`;
  if (replyContains !== undefined) return `the reply ${contains} ${toJson(replyContains)}`;
  if (replyEquals !== undefined) return `the reply ${is} ${toJson(replyEquals)}`;
  if (replyMatches !== undefined) return `the reply ${not ? 'does not match' : 'matches'} /${replyMatches}/`;
  if (toolUsed) return `${toolUsed.name} ${is} called${toolUsed.args ? ` with ${toJson(toolUsed.args)}` : ''}`;
  if (toolOrder) return `the calls ${not ? 'do not go' : 'go'} ${toolOrder.join(', then ')}`;
  if (fileExists !== undefined) return `${fileExists} ${not ? 'does not exist' : 'exists'}`;
  if (fileContains) return `${fileContains.path} ${contains} ${toJson(fileContains.text)}`;
  if (command !== undefined) return `\`${command}\` ${not ? 'fails' : 'succeeds'}`;
  if (maxSteps !== undefined) return `the run takes ${atMost} ${maxSteps} steps`;
  if (maxTokens !== undefined) return `the run takes ${atMost} ${maxTokens} tokens`;
  if (maxCost !== undefined) return `the run costs ${atMost} $${maxCost}`;
  if (rubric !== undefined) return `the run ${not ? 'does not meet' : 'meets'} the rubric ${toJson(rubric)}`;
  return `the reply ${is} JSON`;
}
