import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { claudeCode } from '../../demo/harness/claude-code.ts';
import { OfflineNetwork } from '../../demo/harness/offline-network.ts';
import { requireFetched } from '../../demo/harness/runtime-setup.ts';
import { startScriptedModel } from '../../demo/harness/scripted-model.ts';
import { writeFiles } from '../workspace/support.ts';

export const PATH = [...claudeCode.programs, process.env.PATH].join(delimiter);

/** The real program with no gateway: a scratch home, and a network on which there is only the scripted model. */
export async function realProgram(script) {
  requireFetched('claude-code');
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'ocdt-program-')));
  const [home, workspace, temporary] = ['home', 'workspace', 'tmp'].map((name) => join(dir, name));
  for (const folder of [home, workspace, temporary]) mkdirSync(folder);
  const model = await startScriptedModel(script);
  const network = await OfflineNetwork.open(dir, { inside: [], outside: [model.url] });
  onTestFinished(async () => {
    network.close();
    await model.close();
    rmSync(dir, { recursive: true, force: true });
  });

  const configure = ({ env = { ANTHROPIC_API_KEY: 'made-up-key' }, ...settings } = {}) =>
    writeFiles(home, {
      '.claude/settings.json': JSON.stringify({ ...settings, env: { ANTHROPIC_BASE_URL: model.url, ...env } }),
    });
  configure();

  async function run(program, args, input, variables = {}) {
    const env = { ...claudeCode.env, PATH, HOME: home, TMPDIR: temporary, ...variables };
    const child = spawn(...network.client(program, args), { cwd: workspace, env });
    child.stdin.end(input);
    const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    if (code !== 0) throw new Error(errors || output);
    return output;
  }

  /** Calls one of the adapter's functions inside that network. */
  const adapter = async (name, request, variables) =>
    JSON.parse(
      await run(process.execPath, [join(import.meta.dirname, 'driver.ts'), name], JSON.stringify(request), variables),
    );

  return { dir, home, workspace, temporary, model, configure, run, adapter };
}
