// report_smoothness.js REPORT: prints, as JSON, how long a report takes to open and to follow the
// wheel, drags and the next-stutter key.
import { launch, watchedPage } from '../tests/browser/browser.js';

const browser = await launch();
const { page, faults, open } = await watchedPage(browser);
await page.addInitScript(() => {
  // The script's time for each refresh: all that it draws happens in these callbacks.
  const request = requestAnimationFrame;
  window.msByRefresh = new Map();
  window.requestAnimationFrame = (callback) =>
    request((refresh) => {
      const start = performance.now();
      callback(refresh);
      msByRefresh.set(refresh, (msByRefresh.get(refresh) ?? 0) + performance.now() - start);
    });
});
const started = performance.now();
await open(process.argv[2]);
const openMs = performance.now() - started;

for (const id of ['#frame-chart', '#timeline']) {
  if (await page.isHidden(id)) continue;
  await page.hover(id);
  const { x, y, width } = await page.locator(id).boundingBox();
  for (const turn of id === '#timeline' ? [100, -100] : [-100, 100]) {
    for (let step = 0; step < 20; step++) await page.mouse.wheel(0, turn);
    await page.mouse.down();
    await page.mouse.move(x + width / 2 + turn, y + 80, { steps: 20 });
    await page.mouse.up();
  }
}
for (let step = 0; step < 20; step++) await page.keyboard.press('n', { delay: 50 });

const times = (await page.evaluate(() => [...msByRefresh.values()])).sort((a, b) => a - b);
await browser.close();
if (faults.length) throw new Error(faults.join('\n'));
const rank = (share) => times[Math.ceil(share * times.length) - 1];
console.log(JSON.stringify({ open_ms: openMs, median_ms: rank(0.5), p95_ms: rank(0.95) }));
