import { type BrowserContext, type BrowserContextOptions, test as base, expect, type Page } from "@playwright/test";
import { violations } from "./axe";
import { Pawl } from "./pawl";

export { type ModelReply, type ModelRequest, turns } from "./model";
export { expect, type Pawl };

export const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** Is set by `make test-long`, which also runs the tests that are tagged @long. */
export const long = Boolean(process.env.PAWL_TEST_LONG);

type Fixtures = {
  /** Sections of pawl.yaml: `test.use({ settings: { services: … } })`. With null there is no such file, and so no model. */
  settings: Record<string, unknown> | null;
  pawl: Pawl;
  /** Opens a page in a browser of its own, for another user. */
  newPage: (options?: BrowserContextOptions) => Promise<Page>;
};

/** Each test has its own server, and fails if a page throws or breaks the content security policy. */
export const test = base.extend<Fixtures>({
  settings: [{}, { option: true }],
  pawl: async ({ settings }, use) => {
    const pawl = new Pawl();
    try {
      await pawl.start(settings);
      await use(pawl);
    } finally {
      await pawl.close();
    }
  },
  baseURL: ({ pawl }, use) => use(pawl.url),
  context: async ({ context }, use) => {
    const faults = watch(context);
    await use(context);
    expect(faults).toEqual([]);
  },
  newPage: async ({ browser, baseURL }, use) => {
    const opened = new Map<BrowserContext, string[]>();
    await use(async (options) => {
      const context = await browser.newContext({ baseURL, reducedMotion: "reduce", ...options });
      opened.set(context, watch(context));
      return context.newPage();
    });
    for (const context of opened.keys()) await context.close();
    expect([...opened.values()].flat()).toEqual([]);
  },
});

function watch(context: BrowserContext) {
  const faults: string[] = [];
  context.on("weberror", (thrown) => faults.push(String(thrown.error().stack)));
  context.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  return faults;
}

/** Requires that axe finds no serious fault in the open dialog, or else the page. A long run looks at the dark theme too. */
export async function expectAccessible(page: Page) {
  const part = (await page.getByRole("dialog").count()) > 0 ? "[role=dialog], [role=listbox]" : "html";
  for (const colorScheme of long ? (["dark", "light"] as const) : (["light"] as const)) {
    await page.emulateMedia({ colorScheme });
    // A colour that is still fading has no contrast to judge.
    await page.waitForFunction(
      (scheme) =>
        document.documentElement.dataset.mantineColorScheme === scheme &&
        !document.getAnimations().some((animation) => animation instanceof CSSTransition),
      colorScheme,
    );
    // Only colours differ between the themes.
    const found = await violations(page, part, colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined);
    const serious = found.filter(({ impact }) => impact === "serious" || impact === "critical");
    const faults = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`));
    expect(faults, `axe, in the ${colorScheme} theme`).toEqual([]);
  }
}

/** Finds a labelled value. */
export const shown = (page: Page, label: string) => page.locator(".values > div").filter({ has: page.getByText(label, { exact: true }) });

/** Opens an address, and prints how long it takes until something is drawn. No test depends on the figures. */
export async function reportOpening(page: Page, address: string, selector: string) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.goto(address, { waitUntil: "commit" });
  const drawn = await page.waitForFunction((selector) => document.querySelector(selector) && performance.now(), selector);
  const { metrics } = await devtools.send("Performance.getMetrics");
  const busy = 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  console.log(`opened in ${Math.round(Number(await drawn.jsonValue()))} ms, with ${Math.round(busy)} ms of CPU time in the page`);
}

/** A public page, or its frame, passes axe in both themes and fits a phone. */
export async function expectUsable(page: Page, frame = page.mainFrame()) {
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    expect(await violations(frame)).toEqual([]);
  }
  expect(await frame.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(phone.viewport.width);
}
