/** `/ocdt` as the owner sent it. */
export interface ChatRequest {
  sessionKey: string;
  /** What followed the command's name. */
  args: string;
  /** Other people may read the reply, so it shows no content. */
  inGroup: boolean;
}
