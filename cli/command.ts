import type { Option } from 'commander';
import type { ExitCode } from './errors.ts';
import type { Io } from './io.ts';
import type { Terminal } from './output/terminal.ts';
import type { Location, Place } from './service/locate.ts';
import type { Service } from './service/service.ts';

export interface Context {
  io: Io;
  out: Terminal;
  /** For progress, warnings and hints, so that a pipe gets only the result. */
  err: Terminal;
  /** The options that every command takes. */
  flags: Place & { json?: boolean };
  location: Location;
  service: Service;
}

export interface CommandSpec<Options> {
  /** Its name and arguments, such as `show [run]`. */
  usage: string;
  summary: string;
  details?: string;
  examples: string[];
  options?(): Option[];
  /** A command that gives no exit code has succeeded. */
  run(context: Context, args: string[], options: Options): Promise<ExitCode | undefined>;
}
