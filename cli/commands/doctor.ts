import { accessSync, constants, statSync } from 'node:fs';
import { CONVERSATION_ACCESS_REMEDY, PLUGIN_ID, VERSION } from '../../src/client/product.ts';
import { shellWord } from '../../src/client/wording.ts';
import { explain, HOW_TO_AUTHORIZE } from '../advice.ts';
import type { CommandSpec } from '../command.ts';
import { EXIT, fileError, systemCodeOf } from '../errors.ts';
import {
  AgentRuntimesDocument,
  type AgentRuntimesQuery,
  BreakpointsDocument,
  type BreakpointsQuery,
  type FollowerProgressFragment,
  HealthDocument,
  type HealthQuery,
} from '../generated/graphql.ts';
import { ago, bytes, count, duration } from '../output/format.ts';
import { dim, green, red, yellow } from '../output/text.ts';
import type { HostConfig } from '../service/host-config.ts';
import { describeBreakpoint } from '../views/breakpoints.ts';

interface Finding {
  level: 'ok' | 'note' | 'problem';
  message: string;
  remedy?: string;
}

const NOTED_LAG_MS = 10_000;

const MARKS = { ok: green('✓ '), note: yellow('! '), problem: red('✗ ') };

const ok = (message: string): Finding => ({ level: 'ok', message });
const note = (message: string, remedy?: string): Finding => ({ level: 'note', message, remedy });
const problem = (message: string, remedy?: string): Finding => ({ level: 'problem', message, remedy });

function configFindings(config: HostConfig | undefined): Finding[] {
  if (!config) return [note('No openclaw.json could be read.', 'If it is elsewhere, set OPENCLAW_CONFIG_PATH.')];
  const { path, hasEntry, blockedBy, conversationAccess } = config;
  if (!hasEntry) {
    return [problem(`${path} has no entry for ${PLUGIN_ID}.`, 'Install the plugin with "openclaw plugins install".')];
  }
  const findings = [
    ...(blockedBy
      ? [
          problem(
            `${blockedBy} in ${path} keeps the plugin from loading.`,
            `Let it admit ${PLUGIN_ID}, and restart the gateway.`,
          ),
        ]
      : []),
    ...(conversationAccess ? [] : [problem(`${path} does not grant conversation access.`, CONVERSATION_ACCESS_REMEDY)]),
  ];
  return findings.length > 0 ? findings : [ok(`${path} enables the plugin, with conversation access.`)];
}

function storeFinding(storeDir: string): Finding {
  try {
    const stats = statSync(storeDir);
    if (!stats.isDirectory()) return problem(`The store ${storeDir} is not a folder.`, 'Choose another storeDir.');
    accessSync(storeDir, constants.R_OK | constants.W_OK);
    if (process.platform === 'win32' || (stats.mode & 0o077) === 0) return ok(`The store is ${storeDir}.`);
    return note(`Other users can look into the store ${storeDir}.`, `Run: chmod 700 ${shellWord(storeDir)}`);
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT')
      return note(`There is no store in ${storeDir} yet.`, 'The service makes it when it first starts.');
    return problem(fileError('write', storeDir, error).message, 'Run ocdt as the user of the gateway.');
  }
}

function processFindings(debuggerProcess: HealthQuery['recorderStatus']['process']): Finding[] {
  if (!debuggerProcess) return [];
  const { pid, memoryBytes, restarts, lostEvents, cutRuns, lastFailure } = debuggerProcess;
  const running = ok(`The debugger runs apart from the gateway, as process ${pid}, in ${bytes(memoryBytes)}.`);
  if (restarts + lostEvents + cutRuns === 0) return [running];
  const losses = `${count(restarts, 'restart')}, ${count(lostEvents, 'lost event')} and ${count(cutRuns, 'run')} cut short`;
  return [running, note(`Since the gateway started: ${losses}. ${lastFailure ?? ''}`.trim(), "See the gateway's log.")];
}

function isolationFinding(obstacle: string | null | undefined): Finding {
  if (!obstacle) return ok('An isolated fork can run file tools and commands in its private copy.');
  return note(
    `An isolated fork runs file tools in its private copy, but reuses the results of commands: ${obstacle}.`,
    obstacle.includes('AppArmor')
      ? 'Load that profile, and ask again in a minute.'
      : 'Commands can be confined on Linux, with bubblewrap.',
  );
}

function followerFindings(name: string, progress: FollowerProgressFragment | null | undefined): Finding[] {
  if (!progress) return [];
  const { behind, lagMs, error, lost } = progress;
  const lag = `${count(behind, 'change')} behind, for ${duration(lagMs)}`;
  const state = error
    ? problem(
        `${name} is held up${behind > 0 ? `, ${lag}` : ''}: ${error}`,
        'Recording goes on, and what waits is sent once this is fixed.',
      )
    : lagMs > NOTED_LAG_MS
      ? note(`${name} is ${lag}.`)
      : ok(`${name} is keeping up.`);
  return lost ? [state, problem(lost)] : [state];
}

const READERS = {
  NOBODY: ok('Nobody can read the recordings without the token.'),
  OWN_USER: ok("Only the service's own OS user can read the recordings without the token."),
  EVERYONE: note(
    'Every user of this machine can read the recordings and run tools.',
    'Remove the option auth: "none".',
  ),
};

function serviceFindings(url: string, { authorized, recorderStatus: status }: HealthQuery): Finding[] {
  const { version, hostVersion, recording, lastEventAt } = status;
  const findings = [
    ok(`The Debug Service answers at ${url}: ${count(status.runCount, 'run')}, ${bytes(status.storeBytes)}.`),
    authorized
      ? ok('This command may call models, execute tools and delete runs.')
      : note('With no token, this command can only read, import and replay.', HOW_TO_AUTHORIZE),
    READERS[status.readers],
  ];
  if (status.pendingOptions.length > 0) {
    findings.push(
      note(
        `Saved in openclaw.json, but not in force yet: ${status.pendingOptions.join(', ')}.`,
        `OpenClaw has not reloaded the plugin. When no turn is running, run: openclaw plugins reload ${PLUGIN_ID}`,
      ),
    );
  }
  if (version !== VERSION) {
    findings.push(
      note(
        `The service is version ${version}, and this command ${VERSION}.`,
        'Update the older one, and restart the gateway.',
      ),
    );
  }
  if (status.servesFleet) {
    findings.push(
      ok("The service shows a fleet's database. Run this on a gateway to see how far its mirror has come."),
    );
  } else if (!hostVersion) {
    findings.push(
      note(
        'The service runs with no gateway, so it records nothing.',
        'To record, stop it and start OpenClaw with the plugin.',
      ),
    );
  } else if (recording) {
    findings.push(
      lastEventAt
        ? ok(`OpenClaw ${hostVersion} is being recorded. The last event came ${ago(lastEventAt)}.`)
        : note(
            `OpenClaw ${hostVersion} has sent no event since it started.`,
            'Send your agent a message, and run this again.',
          ),
    );
  }
  if (hostVersion) findings.push(isolationFinding(status.confinementObstacle));
  findings.push(...followerFindings('The mirror', status.mirror), ...followerFindings('Sending traces', status.otlp));
  return [...findings, ...processFindings(status.process), ...status.problems.map((text) => problem(text))];
}

function runtimeFindings({ recorderStatus: { agents } }: AgentRuntimesQuery): Finding[] {
  return agents.map(({ agentId, model, runtime, commandToMove, excluded }) => {
    if (excluded) return note(`The agent ${agentId} is not recorded, since the option excludeAgents names it.`);
    const { name, fullRecord, liveForks, maxNativePauseMs } = runtime;
    const message = [
      `The agent ${agentId} runs ${model} on ${name}.`,
      fullRecord ? 'Its turns are recorded in full.' : 'Only its whole turns are recorded.',
      liveForks
        ? 'Forks, experiments, checks and "why" work.'
        : `Captured forks work. Live forks, experiments, checks and "why" need --agent ${shellWord(agentId)}, and then rerun the turn on the built-in runtime.`,
      maxNativePauseMs !== null &&
        `A breakpoint holds the runtime's own tools for ${duration(maxNativePauseMs)} at most, and cannot change their arguments.`,
    ]
      .filter(Boolean)
      .join(' ');
    if (commandToMove) return note(message, `To move it to the built-in runtime, run: ${commandToMove}`);
    return fullRecord ? ok(message) : note(message);
  });
}

function breakpointFindings({ breakpoints, pauses }: BreakpointsQuery): Finding[] {
  return [
    ...breakpoints.nodes.map((set) =>
      note(`A breakpoint stops runs ${describeBreakpoint(set)}.`, `Remove it with: ocdt unbreak ${set.id}`),
    ),
    ...pauses.nodes.map(({ id, toolName }) =>
      note(`A run is paused before ${toolName ?? 'a model call'}.`, `Let it go on with: ocdt resume ${id}`),
    ),
  ];
}

export const doctor: CommandSpec<object> = {
  usage: 'doctor',
  summary: 'Say what is wrong with the set-up, and how to fix it',
  details: 'Exits with 1 if it finds a problem.',
  examples: ['ocdt doctor'],
  async run({ service, location, out, flags }) {
    const findings = [storeFinding(location.storeDir)];
    try {
      const health = await service.request(HealthDocument);
      findings.push(...serviceFindings(service.url, health));
      // An older service does not know this query.
      if (health.recorderStatus.version === VERSION)
        findings.push(...runtimeFindings(await service.request(AgentRuntimesDocument)));
      if (health.authorized) findings.push(...breakpointFindings(await service.request(BreakpointsDocument)));
    } catch (error) {
      const { code, message, advice } = explain(error);
      // A service that answers knows its own config best, and may not be on this machine.
      findings.push(problem(message, advice), ...(code === 'UNAUTHORIZED' ? [] : configFindings(location.hostConfig)));
    }
    if (flags.json) out.json(findings);
    else
      for (const { level, message, remedy } of findings)
        out.block([message, remedy && dim('\n', remedy)], MARKS[level]);
    return findings.some(({ level }) => level === 'problem') ? EXIT.differs : EXIT.ok;
  },
};
