import type { ProviderReplayPolicy } from 'openclaw/plugin-sdk/plugin-entry';

/** The host's own rules for replaying a conversation to one model. */
export interface ReplayRules extends ProviderReplayPolicy {
  /** Assistant messages with thinking go back exactly as they came. */
  keepsSignedTurns: boolean;
}
