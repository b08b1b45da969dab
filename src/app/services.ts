import type { BreakpointService } from '../breakpoints/service.ts';
import type { ExperimentService } from '../experiments/running/service.ts';
import type { FindingMarker } from '../findings/marker.ts';
import type { ForkService } from '../fork/fork-service.ts';
import type { SavedOptions } from '../gateways/saved-options.ts';
import type { Host, ModelPort, ToolPort } from '../host/contract.ts';
import type { HistoryImport } from '../import/history.ts';
import type { Limits } from '../limits.ts';
import type { RecorderMonitor } from '../recording/monitor.ts';
import type { ReviewService } from '../review/service.ts';
import type { Settings } from '../settings.ts';
import type { TextSearch } from '../store/contracts/search.ts';
import type { Store } from '../store/contracts/store.ts';
import type { Logger } from '../util/logger.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import type { Caller } from './caller.ts';
import type { FollowerView, ProcessStatus } from './status.ts';

/** The parts of the running service. */
export interface Services {
  store: Store;
  search: TextSearch;
  /** Only forks run tools. */
  host: Pick<Host, 'describeCall'> & { tools?: Pick<ToolPort, 'workspaceOf'>; model?: Pick<ModelPort, 'agents'> };
  forks: ForkService;
  breakpoints: BreakpointService;
  experiments: ExperimentService;
  reviews: ReviewService;
  workspaces: Workspaces;
  monitor: RecorderMonitor;
  settings: Settings;
  limits: Limits;
  logger: Logger;
  /** Left out where there is no gateway. */
  process?: ProcessStatus;
  history?: HistoryImport;
  savedOptions?: SavedOptions;
  /** It is there once the store is open. */
  findings?: Pick<FindingMarker, 'caughtUp'>;
  /** Each is there once it has started, if the config asks for it. */
  mirror?: FollowerView & { copiedUpTo(): number };
  otlp?: FollowerView;
}

/** The first argument of every use case. A GraphQL context is one, and so is a REST exchange. */
export interface AppContext {
  services: Services;
  caller: Caller;
  /** Aborts when nobody waits for the answer any more. */
  gone: AbortSignal;
}
