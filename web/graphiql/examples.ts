import type { ExampleRunQuery } from '../generated/graphql.ts';
import type { Operation } from './link.ts';

const FIND = `# The latest runs that failed. Ctrl-Enter runs a tab.
query FindFailedRun {
  runs(filter: { status: FAILED }, first: 5) {
    totalCount
    nodes {
      id
      startedAt
      promptPreview
      error
      failedToolCallCount
    }
  }
}
`;

const READ = `# Every moment of one run. Its id is under Variables.
query ReadTimeline($runId: ID!) {
  run(id: $runId) {
    status
    checkpoints(first: 100) {
      nodes {
        id
        boundary
        forkable
        preview
        toolCall {
          name
          isError
          durationMs
        }
      }
    }
  }
}
`;

const FORK = `# Replays a run from a checkpoint, calling no model and no tool.
# To ask "what if", set the mode to AUTO and add a policy:
#   { tool: "read", policy: MOCK_RESULT, result: "other text" }
# Keep "*": without it, file tools and the shell may run in a private copy.
mutation ForkRun($checkpointId: ID!) {
  forkRun(
    input: {
      checkpointId: $checkpointId
      model: { mode: CAPTURED }
      toolPolicies: [{ tool: "*", policy: REUSE_RESULT }]
    }
  ) {
    run {
      id
      status
    }
    userErrors {
      field
      message
    }
  }
}
`;

const DIFF = `# The run's latest fork against the run itself.
query DiffFork($runId: ID!) {
  run(id: $runId) {
    forks(last: 1) {
      nodes {
        id
        diffFromParent {
          identical
          summary
          firstDivergence {
            description
            resultChanges {
              path
              a
              b
            }
          }
        }
      }
    }
  }
}
`;

const WATCH = `# Run this, and stay on this tab: choosing another ends the subscription.
# Then talk to an agent, or start a fork in the viewer.
subscription WatchRuns {
  runUpdated {
    id
    status
    checkpointCount
    promptPreview
  }
}
`;

const SAVED_TABS = 'graphiql:tabState';
const NO_RUN = 'an id from FindFailedRun';
const NO_CHECKPOINT = 'an id from ReadTimeline';

const runOf = (found: ExampleRunQuery | undefined) => found?.failed.nodes[0] ?? found?.latest.nodes[0];

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);

/** Tabs that were saved while the store was empty get real ids, once there are any. */
export function fillSavedTabs(found: ExampleRunQuery | undefined): void {
  const run = runOf(found);
  if (!run?.checkpoint) return;
  const checkpointId = run.checkpoint.id;
  // The tabs are saved as JSON, with each one's variables as a JSON text inside it.
  const quoted = (id: string) => (): string => inJson(inJson(id));
  const saved = localStorage.getItem(SAVED_TABS);
  const filled = saved?.replaceAll(NO_RUN, quoted(run.id)).replaceAll(NO_CHECKPOINT, quoted(checkpointId));
  if (filled && filled !== saved) localStorage.setItem(SAVED_TABS, filled);
}

/** GraphiQL also saves each editor by itself, on a timer of its own, and opens another tab if they fit none of the saved. */
export function keepOnlySavedTabs(): void {
  if (localStorage.getItem(SAVED_TABS) === null) return;
  for (const editor of ['query', 'variables']) localStorage.removeItem(`graphiql:${editor}`);
}

/** The tabs of a first visit. Their variables name the latest failed run, or else the latest run, so they run as they are. */
export function exampleTabs(found: ExampleRunQuery | undefined): Operation[] {
  const run = runOf(found);
  const ofRun = JSON.stringify({ runId: run?.id ?? NO_RUN }, null, 2);
  const ofCheckpoint = JSON.stringify({ checkpointId: run?.checkpoint?.id ?? NO_CHECKPOINT }, null, 2);
  return [
    { query: FIND },
    { query: READ, variables: ofRun },
    { query: FORK, variables: ofCheckpoint },
    { query: DIFF, variables: ofRun },
    { query: WATCH },
  ];
}
