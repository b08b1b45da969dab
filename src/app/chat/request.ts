/** `/ocdt` as the owner sent it. */
export interface ChatRequest {
  id?: string;
  /** Asks, in place of a reply, for the notice that the search which the request `id` started has ended. Empty for none. */
  awaitsEnd?: boolean;
  sessionKey: string;
  /** What followed the command's name. */
  args: string;
  /** Other people may read the reply, so it shows no content. */
  inGroup: boolean;
}
