export interface Logger {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

/** For use with no gateway: problems go to standard error, and the rest is left unsaid. */
export const defaultLogger: Logger = {
  info: () => {},
  warn: (message) => console.warn(`[ocdt] ${message}`),
  error: (message) => console.error(`[ocdt] ${message}`),
};
