import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { launchChromium } from '../../scripts/chromium.mjs';
import { htmlOf } from '../report/formats.js';
import * as samples from '../report/samples.js';
import { folder, ROOT } from '../support/folder.js';

const browser = await launchChromium();
afterAll(() => browser.close());

const reports = {
  failing: await samples.failing(),
  models: await samples.models(),
  blocked: await samples.blocked(),
  ready: await samples.ready(),
  reserved: samples.withReservations(await samples.blocked(), 4),
  impact: (await samples.effects()).impact,
  'five-versions': await samples.versions(5),
  'six-versions': await samples.versions(6),
};
const passing = await samples.passing();
// More builds in the traffic than the chart has strips for.
const days = reports.blocked.evidence.replay.days.map((day, i) => ({
  ...day,
  build: `till${i % 10}@v1`,
  count: 1e6,
}));
reports.ready.evidence.replay = { ...reports.blocked.evidence.replay, days };
const SCREENSHOTS = join(ROOT, 'test/browser/screenshots');
mkdirSync(SCREENSHOTS, { recursive: true });

/** Opens a report from a file, with the network off. `events` gathers requests, errors and dialogs. */
async function open(report, options = {}) {
  const url = pathToFileURL(folder({ 'report.html': htmlOf(report) }).path('report.html')).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true, ...options });
  onTestFinished(() => page.close());
  const events = [];
  page.on('request', (request) => request.url() !== url && events.push(request.url()));
  page.on('console', (message) => events.push(message.text()));
  page.on('pageerror', (error) => events.push(error.message));
  page.on('dialog', (dialog) => events.push(dialog.message()) && dialog.dismiss());
  await page.goto(url);
  return { page, events };
}

const openAll = (page) => page.$$eval('details', (all) => all.map((details) => (details.open = true)));
const overflow = (page) => page.$eval('html', (root) => root.scrollWidth - root.clientWidth);
const shown = (page, selector) => page.$$eval(selector, (all) => all.filter((part) => part.checkVisibility()).length);

describe.each(Object.entries(reports))('the %s report', (name, report) => {
  it.each(['light', 'dark'])('asks for nothing, and has contrast and sound markup, in %s', async (colorScheme) => {
    const { page, events } = await open(report, { colorScheme });
    await page.screenshot({ path: join(SCREENSHOTS, `${name}-${colorScheme}.png`), fullPage: true });
    await openAll(page);
    expect(events).toEqual([]);
    const red = await page.$eval('body', (body) => Number(getComputedStyle(body).backgroundColor.match(/\d+/)[0]));
    expect(red < 128).toBe(colorScheme === 'dark');
    await page.evaluate(axe.source);
    const { violations, passes } = await page.evaluate(() => globalThis.axe.run());
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    expect(passes.map(({ id }) => id)).toContain('color-contrast');
  });

  it('fits a phone and a tablet with everything open, whatever the length of its words', async () => {
    const { page } = await open(report, { viewport: { width: 375, height: 700 } });
    await page.screenshot({ path: join(SCREENSHOTS, `${name}-phone.png`), fullPage: true });
    const long = await open(samples.withText(report, 'W'.repeat(80)));
    for (const one of [page, long.page]) {
      await openAll(one);
      for (const width of [320, 720]) {
        await one.setViewportSize({ width, height: 700 });
        expect(await overflow(one), `at ${width}px`).toBe(0);
      }
    }
  });

  it('prints what is closed, in dark ink, within the page', async () => {
    const { page } = await open(report, { colorScheme: 'dark', viewport: { width: 670, height: 900 } });
    const parts = 'pre, td, .facts';
    const all = await page.locator(parts).count();
    expect(await shown(page, parts)).toBeLessThan(all);
    await page.emulateMedia({ media: 'print' });
    expect(await shown(page, parts)).toBe(all);
    expect(await page.$eval('body', (body) => getComputedStyle(body).color)).toBe('rgb(27, 34, 48)');
    expect(await overflow(page)).toBe(0);
    await page.pdf({ path: join(SCREENSHOTS, `${name}.pdf`), format: 'A4' });
  });
});

it('has the verdict and the whole grid on the first screen of a laptop', async () => {
  const { page } = await open(reports.failing, { viewport: { width: 1280, height: 800 } });
  const [verdict, grid] = await Promise.all(['h1', '.grid'].map((selector) => page.locator(selector).boundingBox()));
  expect(verdict.y).toBeLessThan(grid.y);
  expect(grid.y + grid.height).toBeLessThanOrEqual(800);
});

it.each([
  [1280, 720],
  [375, 667],
])('has a gate’s verdict and every failed condition on a first screen of %i by %i', async (width, height) => {
  const { page } = await open(reports.reserved, { viewport: { width, height } });
  await page.screenshot({ path: join(SCREENSHOTS, `first-screen-${width}.png`) });
  const box = await page.locator('.failures').boundingBox();
  expect(box.y + box.height).toBeLessThanOrEqual(height);
});

it('opens a link at its check, though the cell and the check were closed', async () => {
  const { page } = await open(passing, { javaScriptEnabled: false });
  const { id } = passing.cells.at(-1).checks.at(-1);
  const address = `${page.url()}#${id}`;
  expect(await page.locator(`#${id}`).isVisible()).toBe(false);
  await page.goto('about:blank');
  await page.goto(address);
  await page.locator(`#${id} a[href="#${id}"]`).waitFor();
  const { y } = await page.locator('.check[open] > summary').boundingBox();
  expect([y >= 0, y < 300]).toEqual([true, true]);
});

it('goes from the grid to a fixture’s readings by keyboard, with the focus in sight', async () => {
  const { page } = await open(passing, { javaScriptEnabled: false });
  const focused = page.locator(':focus');
  const outline = (pseudo) => focused.evaluate((element, part) => getComputedStyle(element, part).outlineStyle, pseudo);
  // The link to the terms, then the cells in reading order.
  for (let i = 0; i < 4; i++) await page.keyboard.press('Tab');
  expect(await focused.getAttribute('aria-label')).toBe('till@v2 on v1: holds');
  expect(await outline('::before')).toBe('solid');
  await page.keyboard.press('Enter');
  await page.waitForSelector('.cell[open]');
  expect(await page.locator('.cell[open] > summary .name').allInnerTexts()).toEqual(['till@v2 on v1']);
  await page.keyboard.press('Tab');
  expect(await focused.locator('.name').innerText()).toBe('ride: old');
  expect(await outline()).toBe('solid');
  await page.keyboard.press('Space');
  const captions = page.locator('figcaption:visible');
  expect(await captions.allInnerTexts()).toEqual(['Payload', 'Adapters’ receipts', 'Expected', 'Actual']);
  const [expected, actual] = await Promise.all([2, 3].map((at) => captions.nth(at).boundingBox()));
  expect([actual.y === expected.y, actual.x > expected.x]).toEqual([true, true]);
  await page.keyboard.press('Enter');
  expect(await captions.count()).toBe(0);
});

it('gives every colour a sign or a word as well', async () => {
  for (const report of [reports.models, reports.blocked]) {
    const { page } = await open(report);
    for (const [selector, sign] of Object.entries({ '.good': '✓', '.bad': '✗', '.warn': '⚠', ins: '+', del: '-' })) {
      const texts = await page.locator(selector).allTextContents();
      expect(texts.filter((text) => !text.trim().startsWith(sign))).toEqual([]);
    }
    expect(await page.locator('.bars-bad, .bars-warn').count()).toBe(
      await page.locator('.strip:has-text("exposed")').count(),
    );
  }
});

it('shows hostile text and runs none of it, even where the page’s own policy is not enforced', async () => {
  const text = samples.HOSTILE.join(' ');
  for (const report of [reports.failing, reports.models, reports.blocked]) {
    const { page, events } = await open(samples.withText(report, text), { bypassCSP: true });
    await openAll(page);
    expect(await page.evaluate(() => globalThis.ran)).toBeUndefined();
    expect(events).toEqual([]);
    expect(await page.locator('script, img, [onerror], [onfocus], a:not([href^="#"])').count()).toBe(0);
    expect(await page.locator('.eyebrow').textContent()).toContain(samples.HOSTILE.slice(0, 5).join(' '));
  }
});

it('has a policy that would stop a script, if one ever got in', async () => {
  const { page } = await open(passing);
  await page.evaluate(() => document.body.append(Object.assign(document.createElement('script'), { text: 'ran = 1' })));
  expect(await page.evaluate(() => globalThis.ran)).toBeUndefined();
});

it('stays light in the browser with thousands of checks', async () => {
  const { page } = await open(samples.grown(reports.failing, { scenarios: 500 }));
  await page.screenshot({ path: join(SCREENSHOTS, 'large.png') });
  expect(await page.locator('.lead').innerText()).toContain('(14,000 checks)');
  expect(await page.locator('*').count()).toBeLessThan(20_000);
});
