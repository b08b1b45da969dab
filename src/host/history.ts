/** Whose conversation a transcript is. */
export interface SessionOwner {
  agentId?: string;
  sessionKey?: string;
}

/** A transcript that the host keeps. One key has several once its session has been reset. */
export interface PastSession extends SessionOwner {
  agentId: string;
  sessionId: string;
  /** Set where the host has moved the transcript out of its database, into a file. */
  file?: string;
}

export interface TranscriptPage {
  /** Whole lines of JSON. */
  lines: string;
  /** Left out on the last page. */
  next?: string;
}

/** The host's own record of its sessions. Nothing here changes it. */
export interface HistoryPort {
  /** The oldest first. Those that were deleted are not among them. */
  sessions(): Promise<PastSession[]>;
  /** Whether the words of this session would be kept out of a recording now. In doubt, they would. */
  isPrivate(session: SessionOwner): Promise<boolean>;
  /** Throws a UserError for a transcript that cannot be read as it lies. */
  read(session: PastSession, cursor?: string): Promise<TranscriptPage>;
}
