import type { Breakpoint, Resolution } from '../model/breakpoint.ts';

/** A tool call of a live run that the gateway is holding. */
export interface HeldCall {
  holdId: number;
  /** The host's id for the run. */
  runId: string;
  toolName: string;
  args: unknown;
  /** When the gateway ends the hold by itself. */
  expiresAt: number;
}

export interface Watch {
  breakpoint: Breakpoint;
  /** From now on, matching calls are held. */
  onReady(): void;
  /** The call waits for the answer. Undefined means that nobody decided. */
  onHeld(call: HeldCall): Promise<Resolution | undefined>;
  /** The gateway let go of the call without an answer: its time was up, or its run was aborted. */
  onReleased(holdId: number): void;
  signal: AbortSignal;
}

/** The gateway matches and times live calls itself, so that no fault of the debugger's process can hold a run for long. */
export interface HoldPort {
  /** Lasts until the signal is aborted, which ends its holds too. */
  watch(watch: Watch): Promise<void>;
}
