/** A message that the host sent to a channel during a run, or at its end. */
export interface Delivery {
  /** Epoch milliseconds. */
  at: number;
  /** The start of the message, if it is long. */
  text: string;
  /** The index of the run's last checkpoint before it. */
  afterIndex: number;
}
