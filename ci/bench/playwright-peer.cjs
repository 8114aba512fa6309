// The peer of pages.py: Playwright's clock, and a screenshot of each frame. It stores and judges nothing.
const { chromium } = require('playwright-core');

const [executablePath, address, seconds] = process.argv.slice(2);
const FRAMES_A_SECOND = 60;

(async () => {
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ viewport: { width: 800, height: 600 } });
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(1000);
  await Promise.all([page.waitForEvent('console', (line) => line.text().startsWith('loaded')), page.goto(address)]);
  const clip = await page.locator('canvas').boundingBox();
  const seen = new Set();
  for (let frame = 0; frame < seconds * FRAMES_A_SECOND; frame++) {
    await page.clock.runFor(1000 / FRAMES_A_SECOND);
    if (frame % FRAMES_A_SECOND === 0) await page.mouse.click(300, 200);
    seen.add(require('node:crypto').hash('sha1', await page.screenshot({ clip })));
  }
  console.log(`Playwright saw ${seen.size} pictures`);
  await browser.close();
})();
