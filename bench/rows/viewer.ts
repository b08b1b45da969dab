import { execFileSync } from 'node:child_process';
import type { Page } from 'playwright-core';
import { PROJECT_ROOT } from '../../demo/harness/gateway.ts';
import { launchChromium } from '../../test/support/chromium.ts';
import { recordRun, startPlugin } from '../support/drive.ts';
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

/** The frames of the viewer while a long run scrolls, beside a short one. */
export const viewer: Row = async ({ dir, quick }) => {
  execFileSync('npm', ['run', 'build'], { cwd: PROJECT_ROOT, stdio: 'pipe' });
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
