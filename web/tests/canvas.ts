import type { Locator, Page } from "@playwright/test";
import { expect } from "./harness";

/** Works the builder's canvas as a person does. */
export function canvasOf(page: Page) {
  /** A card by its nested id, such as review/security. */
  const card = (id: string) => page.getByTestId(`rf__node-${id}`);
  const head = (id: string) => card(id).locator(".card-names");
  const opened = () => expect(page.getByRole("dialog")).toBeVisible();

  async function centre(locator: Locator) {
    await locator.hover({ trial: true });
    const { x = 0, y = 0, width = 0, height = 0 } = (await locator.boundingBox()) ?? {};
    return { x: x + width / 2, y: y + height / 2 };
  }
  async function drag(from: Locator, to: Locator | { x: number; y: number }) {
    const start = await centre(from);
    const end = "x" in to ? { x: start.x + to.x, y: start.y + to.y } : await centre(to);
    await page.mouse.move(start.x, start.y);
    await page.mouse.down();
    await page.mouse.move(end.x, end.y, { steps: 6 });
    await page.mouse.up();
  }
  const search = page.getByRole("combobox", { name: "Search steps, tools and triggers" });
  /** Picks from the open search: a kind of step, a tool such as shop.refund, or a trigger. */
  async function pick(name: string) {
    await search.fill(name);
    await page.getByRole("option", { name, exact: true }).click();
    await expect(search).toBeHidden();
    await opened();
  }
  return {
    card,
    head,
    drag,
    search,
    pick,
    /** Where a path starts, by its place in the file, such as steps/pay/next. */
    port: (path: string) => page.locator(`[data-handleid="/${path}"]`),
    open: (id: string) => head(id).click().then(opened),
    /** Presses a + by its name, and picks the new step. */
    async add(button: string, kind: string) {
      await page.getByRole("button", { name: button, exact: true }).click();
      await pick(kind);
    },
    show: (view: "Canvas" | "YAML") => page.getByRole("radiogroup", { name: "View" }).getByText(view).click(),
    saved: () => expect(page.getByRole("status", { name: "Draft" })).toHaveText("Saved"),
  };
}
