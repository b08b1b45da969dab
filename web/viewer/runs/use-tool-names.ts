import { ToolNamesDocument } from '../../generated/graphql.ts';
import { everyRun, useRequest } from '../queries.ts';

/** The tools that the recorded runs have called. Undefined until they are known. */
export function useToolNames(): string[] | undefined {
  const { data } = useRequest(ToolNamesDocument, {}, { watch: everyRun, pauseMs: 1000, restFactor: 10 });
  return data?.stats.tools.nodes.map(({ name }) => name);
}
