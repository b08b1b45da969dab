// The entry of the debugger process, which the gateway's service starts.
import { runDebugger } from '../process/child/run.ts';
import { RunRouter } from './capture/run-router.ts';

process.title = 'ocdt-debugger';
runDebugger((parts) => new RunRouter(parts));
