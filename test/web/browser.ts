import type { Browser, Locator } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import { RecorderMonitor } from '../../src/recording/monitor.ts';
import { memoryHost } from '../host/memory-host.ts';
import { launchChromium } from '../support/chromium.ts';
import { eventually, startService } from '../support/service.ts';

/** One browser for the file. Gives a function that opens a page, and fails the test if the page misbehaves. */
export function useBrowser() {
  let browser: Browser;
  vi.setConfig({ testTimeout: 120_000, hookTimeout: 120_000 });
  beforeAll(async () => {
    browser = await launchChromium();
  }, 120_000);
  afterAll(() => browser?.close(), 120_000);

  return (service, path = '/#/') => openPage(browser, service, path);
}

/** `service` needs only its `url` and `token`. */
export async function openPage(browser: Browser, service, path: string) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
  context.setDefaultTimeout(45_000);
  const requests: string[] = [];
  const faults: string[] = [];
  context.on('request', (request) => requests.push(request.url()));
  context.on('weberror', (error) => faults.push(String(error.error())));
  context.on('page', (page) => page.on('websocket', (socket) => requests.push(socket.url().replace(/^ws/, 'http'))));
  await context.exposeFunction('reportFault', (fault) => faults.push(fault));
  await context.addInitScript(() =>
    addEventListener('securitypolicyviolation', (event) =>
      globalThis.reportFault(`${event.violatedDirective}: ${event.blockedURI}`),
    ),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
    expect(requests.filter((url) => !url.startsWith('data:') && new URL(url).origin !== service.url)).toEqual([]);
    expect(requests.filter((url) => url.includes(service.token))).toEqual([]);
  });
  const page = await context.newPage();
  await page.goto(service.url + path);
  const button = (name) => page.getByRole('button', { name, exact: true });
  const rows = (list) => page.getByRole('list', { name: list }).getByRole('listitem');
  return { page, requests, button, rows, panel: page.getByRole('complementary') };
}

export const shows = (locator: Locator, text: string | RegExp) =>
  eventually(async () => expect((await locator.allTextContents()).join('\n').replaceAll('\u00a0', ' ')).toMatch(text));

export const isInSight = (locator: Locator) =>
  eventually(async () => {
    const { y } = await locator.boundingBox();
    expect(y > 100 && y < 880).toBe(true);
  });

export const counts = (locator: Locator, count: number) =>
  eventually(async () => expect(await locator.count()).toBe(count));

/** The link that `ocdt open` makes. */
export async function signInPath(service, to = '') {
  const { body } = await service.post('/auth/tickets', {}, service.signed);
  return `/#ticket=${body.ticket}${to && `&to=${encodeURIComponent(to)}`}`;
}

/** A service whose gateway answers each live model call with `answer`, and notes what it was asked. */
export async function serviceWithGateway(answer = async (_request) => ({ text: 'A live reply.' }), options = {}) {
  const monitor = Object.assign(new RecorderMonitor(), { conversationAccess: true });
  const host = memoryHost({ answer });
  const service = await startService({ host: { ...host, monitor }, ...options });
  return { ...service, asked: host.requests, executed: host.executed, monitor };
}
