// Opens reports in Chromium, and notes anything that a report must never do.
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
    args: ['--disable-gpu'],
  });
}

/** A page that can open one report after another. `faults` gathers errors, requests and dialogs. */
export async function watchedPage(browser) {
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    permissions: ['clipboard-read', 'clipboard-write'],
    offline: true,
  });
  const faults = [];
  let opened;
  let visits = 0;
  page.on('console', (message) => faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('dialog', (dialog) => {
    faults.push(dialog.message());
    dialog.dismiss();
  });
  page.on('request', (request) => {
    if (request.url().split('#')[0] !== opened) faults.push(`requested ${request.url()}`);
  });
  const open = async (path, hash = '') => {
    // A new query makes it load again, where only the hash would differ.
    opened = `${pathToFileURL(path).href}?${++visits}`;
    await page.goto(opened + hash);
    await page.waitForSelector('#status', { state: 'hidden' });
  };
  return { page, faults, open };
}
