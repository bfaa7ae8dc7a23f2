import type { Frame, Locator, Page } from "@playwright/test";
import { expect } from "./harness";

export const press = (within: Page | Frame | Locator, name: string) => within.getByRole("button", { name, exact: true }).click();

export const row = (page: Page, text: string) => page.getByRole("row").filter({ hasText: text });

export const visit = (page: Page, name: string) => page.getByRole("navigation").getByRole("link", { name, exact: true }).click();

/** Chooses from the menu of a row or a page. */
export async function act(page: Page, name: string, action: string) {
  await press(page, `Actions for ${name}`);
  await page.getByRole("menuitem", { name: action }).click();
}

/** Fills the open dialog's inputs by their labels, and presses one of its buttons. */
export async function submit(page: Page, verb: string, texts: Record<string, string> = {}) {
  const dialog = page.getByRole("dialog");
  for (const [name, text] of Object.entries(texts)) await dialog.getByRole("textbox", { name, exact: true }).fill(text);
  await press(dialog, verb);
}

/** The same, and waits for the dialog to close. */
export async function complete(page: Page, verb: string, texts?: Record<string, string>) {
  await submit(page, verb, texts);
  await expect(page.getByRole("dialog")).toBeHidden();
}

/** Agrees to replace what the question names. */
export async function replace(page: Page, named: string | RegExp) {
  const question = page.getByRole("dialog", { name: /^Replace/ });
  await expect(question).toContainText(named);
  await press(question, "Replace");
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

/** Answers the file chooser that a button opens. */
export async function choose(page: Page, button: Locator, files: Record<string, string | Buffer> | string) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button.click()]);
  const given = (all: object) => Object.entries(all).map(([name, text]) => ({ name, mimeType: "", buffer: Buffer.from(text) }));
  await chooser.setFiles(typeof files === "string" ? files : given(files));
}

/** Writes to a chat. */
export async function say(within: Page | Frame, message: string) {
  await within.getByRole("textbox", { name: "Message" }).fill(message);
  await press(within, "Send");
}

/** Lets the next such request reach the server, and drops its reply. */
export function loseReply(page: Page, path: string, method = "POST") {
  let lost = false;
  return page.route(`**${path}`, async (route) => {
    if (lost || route.request().method() !== method) return route.fallback();
    lost = true;
    await route.fetch();
    await route.abort();
  });
}
