import { execFileSync } from 'node:child_process';
import type { Page } from 'playwright-core';
import { PROJECT_ROOT } from '../../demo/harness/gateway.ts';
import { launchChromium } from '../../test/support/chromium.ts';
import { recordTurn } from '../../test/support/turns.ts';
import { indexed, recordRun, startPlugin } from '../support/drive.ts';
import { percentile, type Row, spread, table } from '../support/report.ts';
import { Text } from '../support/text.ts';

const FRAMES = 240;
const PIXELS_A_FRAME = 40;

/** Scrolls the waterfall down and up, a step in each frame. Gives the time from each frame to the next. */
function scroll(page: Page): Promise<number[]> {
  return page.getByRole('list', { name: 'Steps' }).evaluate(
    async (list, { frames, pixels }) => {
      let scroller: Element | null = list;
      while (scroller && scroller.scrollHeight <= scroller.clientHeight + 100) scroller = scroller.parentElement;
      if (!scroller) throw new Error('The waterfall does not scroll.');
      const gaps: number[] = [];
      let step = pixels;
      for (let last = await new Promise(requestAnimationFrame); gaps.length < frames; ) {
        const before = scroller.scrollTop;
        scroller.scrollTop += step;
        if (scroller.scrollTop === before) step = -step;
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
      }
      return gaps;
    },
    { frames: FRAMES, pixels: PIXELS_A_FRAME },
  );
}

const build = (): void => void execFileSync('npm', ['run', 'build'], { cwd: PROJECT_ROOT, stdio: 'pipe' });

/** The frames of the viewer while a long run scrolls, beside a short one. */
export const viewer: Row = async ({ dir, quick }) => {
  build();
  const runs = [100, 1000].map((steps) => ({ steps, trials: [] as number[][] }));
  const plugin = await startPlugin(dir);
  const browser = await launchChromium();
  try {
    for (const { steps } of runs) await recordRun(plugin, `run-${steps}`, new Text().steps(steps));
    for (let trial = 0; trial < (quick ? 1 : 3); trial += 1) {
      for (const { steps, trials } of runs) {
        const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
        await page.goto(`${plugin._server.url}/#/runs/run-${steps}`);
        await page.getByText(`${steps.toLocaleString('en-US')} steps`).waitFor();
        trials.push(await scroll(page));
        await page.close();
      }
    }
  } finally {
    await Promise.all([browser.close(), plugin.close()]);
  }
  table(
    [`Scrolling, ${FRAMES} frames a trial`, 'A frame, p50, ms', 'p95, ms'],
    runs.map(({ steps, trials }) => [
      `${steps} steps`,
      ...[0.5, 0.95].map((share) => spread(trials.map((gaps) => percentile(gaps, share)))),
    ]),
  );
};

/** How soon a long session can be read, and has its chart, beside a short one. */
export const conversation: Row = async ({ dir, quick }) => {
  build();
  const sessions = [50, quick ? 1000 : 5000].map((turns) => ({ turns, read: [] as number[], chart: [] as number[] }));
  const plugin = await startPlugin(dir);
  const browser = await launchChromium();
  try {
    for (const { turns } of sessions) {
      for (let n = 1; n <= turns; n += 1) {
        recordTurn(plugin.hooks, { runId: `run-${turns}-${n}`, sessionKey: `s${turns}`, prompt: `Question ${n}.` });
        await plugin._store.current();
      }
    }
    await indexed(plugin);
    for (let trial = 0; trial < (quick ? 1 : 3); trial += 1) {
      for (const { turns, read, chart } of sessions) {
        const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
        page.setDefaultTimeout(120_000);
        const start = performance.now();
        await page.goto(`${plugin._server.url}/#/sessions/session:live:s${turns}`);
        await page.getByText(`Question ${turns}.`).waitFor();
        read.push(performance.now() - start);
        await page.getByText(/^Up to .* tokens$/).waitFor();
        chart.push(performance.now() - start);
        await page.close();
      }
    }
  } finally {
    await Promise.all([browser.close(), plugin.close()]);
  }
  table(
    ['Opening a session', 'Its latest turn, ms', 'Its chart, ms'],
    sessions.map(({ turns, read, chart }) => [`${turns} turns`, spread(read), spread(chart)]),
  );
};
