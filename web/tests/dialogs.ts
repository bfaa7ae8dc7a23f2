import type { Page } from "@playwright/test";
import { parse } from "yaml";
import { expect, expectAccessible, type Pawl } from "./harness";

/** Works the builder's topmost dialog as a person does. */
export function dialogsOf(page: Page) {
  // A dialog is hidden while another lies on it.
  const all = page.getByRole("dialog", { includeHidden: true });
  const top = page.getByRole("dialog").last();
  const input = (label: string) => top.getByLabel(label, { exact: true });
  const button = (name: string) => top.getByRole("button", { name, exact: true });

  /** Does something that opens another dialog, or closes this one. */
  async function changing(by: number, action: () => Promise<void>) {
    const count = await all.count();
    await action();
    await expect(all).toHaveCount(count + by);
  }
  const save = () => changing(-1, () => top.getByRole("button", { name: /^(Save|Add|Done)$/ }).click());
  const checked = () => expect(top).not.toHaveAttribute("data-checking");

  async function menu(name: string, item: string) {
    await button(name).click();
    await page.getByRole("menuitem", { name: item, exact: true }).click();
    await expect(page.getByRole("menu")).toBeHidden();
  }
  return {
    top,
    input,
    button,
    menu,
    save,
    cancel: () => changing(-1, () => button("Cancel").click()),
    checked,
    problems: top.getByRole("list", { name: "Problems" }),
    tile: (name: string) => top.getByRole("tab", { name }).click(),
    flip: (name: string, within = top) => within.getByRole("switch", { name }).click(),
    mode: (text: string) => top.getByRole("radiogroup").getByText(text, { exact: true }).click(),
    choose: (label: string, option: string) => input(label).selectOption(option),
    /** Presses a button that opens another dialog, perhaps by way of a menu. */
    open: (name: string, item?: string) => changing(1, () => (item ? menu(name, item) : button(name).click())),
    async fill(texts: Record<string, string>) {
      for (const [label, text] of Object.entries(texts)) await input(label).fill(text);
    },
    async pick(label: string, ...options: string[]) {
      await input(label).click();
      for (const name of options) await page.getByRole("option", { name, exact: true }).click();
      await input(label).press("Escape");
    },
    async enter(label: string, ...names: string[]) {
      for (const name of names) {
        await input(label).fill(name);
        await input(label).press("Enter");
      }
      await input(label).blur();
    },
    async tool(name: string, through = "Add a tool") {
      await button(through).click();
      await page.getByLabel("Search tools").fill(name);
      await page.getByRole("option", { name, exact: true }).click();
    },
    /** Answers the question that a dialog asks back. */
    async answer(question: string, verb: string) {
      const asking = page.getByRole("dialog", { name: question });
      await asking.getByRole("button", { name: verb }).click();
      await expect(asking).toBeHidden();
    },
  };
}

export const sourceOf = async (pawl: Pawl, name: string) => (await pawl.api<{ source: string }>(`GET /workflows/${name}`)).source;

export const documentOf = async (pawl: Pawl, name: string) => parse(await sourceOf(pawl, name));

/** Has axe look at the open dialog, with its problems shown. */
export async function inspect(page: Page) {
  await dialogsOf(page).checked();
  await expectAccessible(page);
}
