import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, inject } from 'vitest';
import { MODELS, mergeConfig } from '../../../demo/harness/config.ts';
import { DebugClient } from '../../../demo/harness/debug-client.ts';
import { Gateway, PROJECT_ROOT } from '../../../demo/harness/gateway.ts';
import { startScriptedModel } from '../../../demo/harness/scripted-model.ts';
import { newSessionKey, sendByHttp } from '../../../demo/harness/turns.ts';
import { script as sharedScript } from './script.ts';

const THINKS_LITTLE = { params: { thinking: 'low' } };

const CONFIG = {
  agents: {
    ownership: 'explicit',
    defaults: { compaction: { keepRecentTokens: 500, mode: 'default' } },
    entries: {
      main: { models: { [MODELS.anthropic]: THINKS_LITTLE, [MODELS.anthropicPrefixBound]: THINKS_LITTLE } },
      spare: { model: { primary: MODELS.openai, fallbacks: [MODELS.openaiBackup] } },
      boxed: { sandbox: { mode: 'all', backend: 'marked', workspaceAccess: 'rw' } },
      private: {},
    },
  },
  plugins: { allow: ['anthropic', 'marked-sandbox'], load: { paths: [join(import.meta.dirname, 'sandbox-plugin')] } },
};

/** An install costs half as much as a start, so most gateways load a copy of the same built files. */
function pluginUnderTest(isInstalled: boolean) {
  if (process.env.OCDT_TEST_SOURCE) return { source: PROJECT_ROOT };
  return isInstalled || process.env.OCDT_TEST_TARBALL
    ? { install: `npm-pack:${inject('tarball')}` }
    : { folder: PROJECT_ROOT };
}

export const EXECUTE = { toolPolicyMap: { '*': 're_execute' } };
export const CAPTURED = { modelOverride: { mode: 'captured' } };
export const REUSE_ALL = { toolPolicyMap: { '*': 'reuse_result' } };

/** A real gateway with the plugin, the scripted model behind it, and a client of its Debug Service. */
export class Rig {
  gateway: Gateway;
  model;
  client: DebugClient;

  /** Sends a turn, and gives its recording with the requests that the model got meanwhile. */
  async record(prompt, { send = sendByHttp, sessionKey = newSessionKey(), ...options } = {}) {
    const earlier = new Set((await this.client.runs()).map(({ runId }) => runId));
    const requestCount = this.model.requests.length;
    const sent = await send(this.gateway, prompt, { sessionKey, ...options });
    const run = await this.client.ended(({ runId, sessionKey: key }) => key === sessionKey && !earlier.has(runId));
    return { ...(await this.read(run)), sent, requests: this.model.requests.slice(requestCount) };
  }

  /** Forks to the end, and gives the recording with all that the fork caused. */
  async fork(checkpoint, config) {
    const before = [this.model.requests.length, this.gateway.marks().length, this.shellMarks().length];
    const source = { sourceRunId: checkpoint.runId, sourceCheckpointId: checkpoint.checkpointId };
    const run = await this.client.fork({ ...source, ...config });
    return {
      ...(await this.read(run)),
      requests: this.model.requests.slice(before[0]),
      marks: this.gateway.marks().slice(before[1]),
      shellMarks: this.shellMarks().slice(before[2]),
    };
  }

  async read(run) {
    const checkpoints = await this.client.checkpoints(run.runId);
    const at = (boundary) => checkpoints.filter((checkpoint) => checkpoint.boundary === boundary);
    return { run, checkpoints, at, start: at('before_model_call')[0], results: at('after_tool_call') };
  }

  async diffFromParent({ runId }) {
    const query = 'query ($runId: ID!) { run(id: $runId) { diffFromParent { identical summary } } }';
    return (await this.client.graphql(query, { runId })).run.diffFromParent;
  }

  shellMarks() {
    const file = join(this.gateway.dir, 'shell-marks');
    return existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
  }
}

export type Recording = Awaited<ReturnType<Rig['read']>>;

/** Makes the rig before a file's tests, and takes it down after them. `prepare` must start the gateway. */
export function useRig(prepare, options = {}) {
  const { isInstalled = false, plugin = {}, config = {}, script = sharedScript, runtime } = options;
  const rig = new Rig();
  beforeAll(async () => {
    rig.model = await startScriptedModel(script);
    rig.gateway = await Gateway.create({
      modelUrl: rig.model.url,
      plugin: { from: pluginUnderTest(isInstalled), ...plugin },
      config: mergeConfig(CONFIG, config),
      runtime,
    });
    rig.client = new DebugClient(rig.gateway);
    await prepare(rig);
  });
  afterAll(async () => {
    await rig.gateway?.dispose();
    await rig.model?.close();
  });
  return rig;
}
