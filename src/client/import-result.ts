/** What `POST /import` answers. */
export interface ImportResult {
  /** How many runs were added or grew. */
  imported: number;
  /** Every run that the file holds, oldest first, whether or not the store had it. A recorded turn has its recording's id. */
  runIds: string[];
  warnings: { line?: number; message: string }[];
}
