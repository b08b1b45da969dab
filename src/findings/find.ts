import { isUserError } from '../model/errors.ts';
import { FINDING_KINDS, type Finding, type FindingKind, type RunCause } from '../model/finding.ts';
import type { Turn } from '../sessions/turn.ts';
import { findErrorAfterModelChange, findFallback, findUnpairedCalls } from './detectors/broken.ts';
import { findCacheRewrites } from './detectors/cache.ts';
import { findCompactions, findCutResults } from './detectors/context-lost.ts';
import { findIdleHeartbeat } from './detectors/idle.ts';
import { findCutInstructions, findRewrittenInstructions } from './detectors/instructions.ts';
import { findLoops, findRepeatedErrors } from './detectors/loops.ts';
import { findClaims, findPromises } from './detectors/no-call.ts';
import { findFailuresPassedOver } from './detectors/passed-over.ts';
import { findCallsAsText, findUnfinishedAnswers } from './detectors/replies.ts';
import { findRepeatedEffects } from './detectors/sent-twice.ts';

/** Raise this when the detectors change what they find, so that stored runs are looked at again. */
export const DETECTORS_VERSION = 4;

/** A run that goes wrong in one way a thousand times is told no better by a thousand findings. */
const MAX_OF_A_KIND = 10;
const MAX_CAUSES = 20;

/** A detector only reads the turn that it is given. It goes by the checkpoints' small fields, and reads content last. */
type Detector = (turn: Turn) => Promise<Finding[]>;

const DETECTORS: Detector[] = [
  findLoops,
  findRepeatedErrors,
  findClaims,
  findPromises,
  findFailuresPassedOver,
  findCallsAsText,
  findRepeatedEffects,
  findUnfinishedAnswers,
  findErrorAfterModelChange,
  findUnpairedCalls,
  findFallback,
  findCutInstructions,
  findRewrittenInstructions,
  findCompactions,
  findCutResults,
  findCacheRewrites,
  findIdleHeartbeat,
];

/** Content can be missing from a damaged store. What rests on it is then not found, and the rest still is. */
export function nothingIfLost(error: unknown): undefined {
  if (isUserError(error) && error.code === 'UNAVAILABLE') return undefined;
  throw error;
}

/** The gravest kinds come first. Of a run that is still going, only loops can be told. */
export async function findingsOf(turn: Turn): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const detect of turn.run.status === 'running' ? [findLoops] : DETECTORS) {
    findings.push(...((await detect(turn).catch(nothingIfLost)) ?? []).slice(0, MAX_OF_A_KIND));
  }
  return findings.sort((a, b) => FINDING_KINDS.indexOf(a.kind) - FINDING_KINDS.indexOf(b.kind));
}

/** What a run's record keeps of its findings. */
export interface Summary {
  findingKinds: FindingKind[];
  causes: RunCause[];
}

export function summaryOf(findings: readonly Finding[]): Summary {
  const distinct = new Map(
    findings.map(({ kind, cause, title, wasted }) => [`${kind} ${cause}`, { kind, cause, title, wasted }]),
  );
  return {
    findingKinds: FINDING_KINDS.filter((kind) => findings.some((finding) => finding.kind === kind)),
    causes: [...distinct.values()].slice(0, MAX_CAUSES),
  };
}
