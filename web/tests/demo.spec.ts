import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { binary } from "./build";
import { canvasOf } from "./canvas";
import { expect, expectAccessible, test } from "./harness";
import { announcement } from "./pawl";
import { act, press, row, visit } from "./screens";

/** `pawl demo` without a model. Its link stands in for the address. */
const demo = test.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  baseURL: async ({}, use) => {
    const child = spawn(binary(), ["demo", "--json", "--listen", "127.0.0.1:0"], { cwd: tmpdir(), env: { HOME: tmpdir() } });
    await use((await announcement(child)).link);
    if (child.kill("SIGINT")) await once(child, "exit");
  },
});

demo(
  "a newcomer takes the demo's tour, tests its refund in the builder and starts a run, all without a model",
  async ({ page, baseURL }) => {
    const { card } = canvasOf(page);
    const region = (name: string) => page.getByRole("region", { name, exact: true });
    const [ledger, chat] = [region("The shop's ledger"), region("Chat with the shop")];
    await page.goto(String(baseURL));
    await press(page, "Continue");
    await expect(region("Shop: Refund")).toContainText("Seen in the result of shop.get_order, as total");
    await expect(ledger).toContainText("Nothing has been paid yet");
    await expectAccessible(page);
    for (const tool of ["Shop: Refund", "Mail: Reply"]) await press(region(tool), "Approve");
    await expect(ledger).toContainText("R-1A-100119.99 EUR");
    await press(region("Sign an allowance"), "Approve");
    await expect(page.getByText("Active, 0 calls covered")).toBeVisible();
    await press(chat, "Refund 5 euros of order A-1002");
    await expect(chat).toContainText(/We have refunded 5 euros of order A-1002.*scripted model/s);
    await press(chat, "Refund order A-1003");
    await expect(chat).toContainText("This is waiting for approval");
    await press(chat, "Approve");
    await expect(ledger).toContainText("R-2A-10025 EURR-3A-100389.00 EUR");
    await visit(page, "Overview");
    await expect(row(page, "Refund")).toContainText(/^Refund1/);
    await visit(page, "Tour");
    await page.getByRole("link", { name: "Inspect this run" }).click();
    await expect(card("pay")).toContainText("Succeeded");

    await page.getByRole("link", { name: "open the workflow" }).click();
    await press(page, "Test");
    await press(page, "Fill in from the last run");
    await expect(page.getByLabel("Subject")).toHaveValue("Order A-1001 arrived broken");
    await press(page, "Start the test run");
    for (const tool of ["Shop: Refund", "Mail: Reply"]) await press(page.getByRole("region", { name: tool }), "Approve");
    await expect(card("reply")).toContainText("Succeeded");

    await visit(page, "Workflows");
    await act(page, "writer", "Start a run");
    await expect(page.getByRole("note")).toContainText("The demo has no model");
    await page.getByLabel("Topic").fill("Ratchets");
    await press(page, "Start");
    await page.getByRole("tab", { name: "Steps" }).click();
    await expect(page.locator(".canvas-label", { hasText: "all others" })).toHaveAttribute("data-taken", "true");
    await expect(page.locator(".canvas-label", { hasText: "round limit" })).toHaveAttribute("data-taken", "false");
  },
);
