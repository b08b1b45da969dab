import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PROJECT_ROOT } from '../../demo/harness/gateway.ts';
import { answers, waitFor } from '../../demo/harness/waiting.ts';

/** Runs `npm run demo` in a process group of its own, as a terminal does. */
function startDemo(...args) {
  const env = { ...process.env, NO_COLOR: '1' };
  const child = spawn('npm', ['run', 'demo', '--', ...args], { cwd: PROJECT_ROOT, env, detached: true });
  const demo = {
    screen: '',
    over: false,
    closed: once(child, 'close').finally(() => Object.assign(demo, { over: true })),
    pressCtrlC: () => process.kill(-child.pid, 'SIGINT'),
    shows: (pattern) =>
      waitFor(`${pattern}`, () => pattern.exec(demo.screen) ?? (demo.over && expect.fail(demo.screen)), 600_000),
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      demo.screen += text;
    });
  }
  onTestFinished(async () => {
    if (!demo.over) demo.pressCtrlC();
    await demo.closed;
  });
  return demo;
}

test('`npm run demo` finds the cause, proves and applies the fix and serves the viewer, and Ctrl-C leaves nothing', async () => {
  const demo = startDemo();
  const [, url] = await demo.shows(/Viewer +(\S+)\/#ticket=\S+.*Ctrl-C/s);

  expect(demo.screen).toMatch(/I cancelled the dentist.*2\. The recording.*cancel_event/s);
  expect(demo.screen).toMatch(/3\. The cause.*Cancel whatever is in the way.*confirmed/s);
  expect(Number(/took ([\d.]+) times the tokens/.exec(demo.screen)[1])).toBeLessThanOrEqual(25);
  expect(demo.screen).toMatch(/4\. The fix.*^-Cancel whatever is in the way.*^proved: .*2 recent good runs/ms);
  expect(demo.screen).toContain('during all those trials: 0');
  expect(demo.screen).toMatch(/Wrote AGENTS.md.*6\. The same request.*I booked Dana for 11:00/s);

  const [, folder] = await demo.shows(/gateway in (\S+)/);
  const { gateway } = JSON.parse(readFileSync(join(folder, 'state', 'openclaw.json'), 'utf8'));
  const addresses = [`${url}/health`, `http://127.0.0.1:${gateway.port}/readyz`];
  expect(await Promise.all(addresses.map(answers))).toEqual([true, true]);
  expect(await (await fetch(url, { headers: { accept: 'text/html' } })).text()).toContain('<script');
  expect((await (await fetch(`${url}/runs`)).json()).runs.map(({ mode }) => mode)).toEqual(Array(4).fill('live'));

  demo.pressCtrlC();
  await demo.closed;

  expect(await Promise.all(addresses.map(answers))).toEqual([false, false]);
  expect(existsSync(folder)).toBe(false);
});

test('`npm run demo -- --fleet --exit` lists and compares the runs of two gateways, and cleans up', async () => {
  const demo = startDemo('--fleet', '--exit');
  const [code] = await demo.closed;

  expect(code, demo.screen).toBe(0);
  expect(demo.screen).toMatch(/1\. One list.*lisbon.*berlin.*2\. One search.*3\. A diff across gateways.*512000/s);
  const folders = [...demo.screen.matchAll(/the gateway \w+ in (\S+)/g)].map(([, folder]) => folder);
  expect(folders.map((folder) => existsSync(folder))).toEqual([false, false]);
});
