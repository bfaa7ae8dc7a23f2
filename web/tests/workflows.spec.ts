import { readFileSync } from "node:fs";
import { expect, expectAccessible, test } from "./harness";
import { act, choose, complete, press, replace, row, submit, visit } from "./screens";

const lookup = (order: string) => `# Kept as it is.
name: lookup
description: Looks an order up.
steps:
  find:
    action: shop.get_order
    with: {id: ${order}}
`;

test("workflows are made, found, paused and deleted", async ({ page, pawl }) => {
  await pawl.signIn(page, "developer", ["developer"]);
  await page.goto("/workflows");
  await expect(page.getByText("No workflows yet")).toBeVisible();
  await page.getByRole("link", { name: "New workflow" }).click();
  await expect(page.getByRole("button", { name: /^refund/ })).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("button", { name: /^refund/ }).click();
  await complete(page, "Create", { Name: "returns" });
  await expect(page).toHaveURL("/workflows/returns");
  await press(page, "Publish");
  await expect(page.getByRole("dialog")).toContainText("It cannot be published yet");
  await expect(page.getByRole("button", { name: "Publish version 1" })).toBeDisabled();
  await pawl.save("new", "name: new\n");
  await page.goto("/workflows/new");
  await expect(page.getByRole("button", { name: "Publish" })).toBeVisible();

  await page.goto("/new-workflow");
  await page.getByRole("button", { name: /^Blank/ }).click();
  await submit(page, "Create", { Name: "returns" });
  await expect(page.getByRole("dialog")).toContainText("There is already a workflow called returns");
  await complete(page, "Create", { Name: "Über 100%" });
  await visit(page, "Workflows");
  await choose(page, page.getByRole("button", { name: "Upload a file" }), { "lookup.yaml": lookup("A-1001") });
  await expect(page).toHaveURL("/workflows/lookup");
  await pawl.api("POST /workflows/lookup/publish");

  await page.goto("/workflows");
  await choose(page, page.getByRole("button", { name: "Upload a file" }), { "lookup.yaml": lookup("A-1001") });
  await replace(page, /already a workflow called lookup.*Looks an order up/);
  await expect(page).toHaveURL("/workflows/lookup");
  await visit(page, "Workflows");
  await act(page, "lookup", "Deactivate");
  await complete(page, "Deactivate");
  await expect(row(page, "lookup")).toContainText("Deactivated");
  await expectAccessible(page);
  const [file] = await Promise.all([page.waitForEvent("download"), act(page, "lookup", "Download")]);
  expect(readFileSync(await file.path(), "utf8")).toBe(lookup("A-1001"));
  await act(page, "Über 100%", "Delete");
  await complete(page, "Delete");
  await page.getByRole("searchbox").fill("order mail");
  await expect(page.getByRole("row")).toHaveText([/Name/, /returns/]);
});

test("publishing shows the diff and the replay, and a version is restored", async ({ page, pawl }) => {
  await pawl.publish("lookup", lookup("A-1001"));
  expect((await pawl.run("lookup")).status).toBe("succeeded");
  await pawl.signIn(page, "developer", ["developer"]);
  const dialog = page.getByRole("dialog");

  await pawl.save("lookup", `${lookup("A-1002")}    next: nowhere\n`);
  await page.goto("/workflows/lookup");
  await press(page, "Publish");
  await expect(dialog).toContainText("Mend 1 error first");
  await expect(dialog.getByRole("button", { name: "Publish version 2" })).toBeDisabled();
  await complete(page, "Cancel");

  await pawl.save("lookup", `${lookup("A-1001")}# Harmless.\n`);
  await press(page, "Publish");
  await expect(dialog).toContainText("1 run the same");
  await pawl.save("lookup", lookup("A-1002").replace(/description.*\n/, ""));
  await expect(dialog).toContainText("has changed since this was shown");
  await expect(dialog).not.toContainText("1 run the same");
  await expect(dialog.getByRole("button", { name: "Publish version 2" })).toBeDisabled();
  await press(dialog, "Show the latest");
  await expect(dialog.getByRole("deletion").last()).toHaveText(/A-1001/);
  await expect(dialog.getByRole("insertion").first()).toHaveText(/A-1002/);
  await expect(dialog).toContainText("1 warning");
  await expect(dialog).toContainText("1 run different");
  await expectAccessible(page);
  await complete(page, "Publish version 2");

  await press(page, "Versions");
  await dialog.getByRole("button", { name: /^Version 1/ }).click();
  await dialog.getByLabel("Compare with").selectOption("version 2");
  await expect(dialog.getByRole("deletion").last()).toHaveText(/A-1001/);
  await expectAccessible(page);
  await complete(page, "Restore version 1");
  expect(await pawl.api("GET /workflows/lookup")).toMatchObject({ status: "modified", version: 2, source: lookup("A-1001") });
});

test("a changed agent is replayed with the model only on demand, and edits can be discarded", async ({ page, pawl }) => {
  const greet = (instruction: string) => `name: greet\nsteps:\n  answer: {agent: ${instruction}}\n`;
  await pawl.publish("greet", greet("Say hello."));
  await pawl.run("greet");
  await pawl.save("greet", greet("Say good day."));
  let calls = 0;
  pawl.model = () => ({ text: `Good day, number ${++calls}.` });
  await pawl.signIn(page, "developer", ["developer"]);
  await page.goto("/workflows/greet");
  await press(page, "Publish");
  await expect(page.getByRole("dialog")).toContainText("1 run replayed in part");
  expect(calls).toBe(0);
  await press(page, "Replay with the model");
  await expect(page.getByRole("dialog")).toContainText(/1 run (different|the same)/);
  expect(calls).toBe(1);
  await press(page, "Discard edits");
  await press(page, "Discard");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await pawl.api("GET /workflows/greet")).toMatchObject({ status: "published", source: greet("Say hello.") });
});

test("triggers show their health, and a schedule its times in words", async ({ page, pawl, request }) => {
  const steps = "steps:\n  answer: {agent: Answer.}\n";
  await pawl.api("PUT /secrets/hook", { value: "a secret for the webhook" });
  await pawl.publish("orders", `name: orders\ntrigger: {type: webhook, secret: hook}\n${steps}`);
  await pawl.publish("digest", `name: digest\ntrigger: {type: schedule, every: 2h}\n${steps}`);
  await pawl.publish("report", `name: report\ntrigger: {type: schedule, cron: "30 17 * * mon-fri", timezone: Europe/Berlin}\n${steps}`);
  await pawl.signIn(page, "developer", ["developer"]);
  await page.goto("/triggers");
  const orders = page.getByRole("region", { name: "orders" });
  const address = await orders.getByLabel("Address").inputValue();
  await request.post(address, { data: {}, headers: { Authorization: "Bearer a secret for the webhook" }, failOnStatusCode: true });
  await expect(orders.getByRole("link", { name: "just now" })).toBeVisible();
  await expect(page.getByRole("region", { name: "digest" })).toContainText(/Healthy.*Next timein 2 hours/);
  await expectAccessible(page);

  const words = "At 17:30, Monday through Friday (Europe/Berlin)";
  const report = page.getByRole("region", { name: "report" });
  await expect(report).toContainText(words);
  await report.getByRole("link", { name: "report" }).click();
  await page.locator(".card-text", { hasText: words }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText(words);

  const type = (line: string) => dialog.getByLabel("Cron expression").fill(line);
  for (const uneven of ["*/45 * * * *", "30 */5 * * *", "0 9 */2 * mon", "0 0 1 */5 *", "0 9 * * 1/2"]) {
    await type(uneven);
    await expect(dialog).toContainText(`${uneven} (Europe/Berlin)`);
  }
  await type("*/15 * * * *");
  await expect(dialog).toContainText("Every 15 minutes");
  await type("@reboot");
  await expect(dialog.getByRole("list", { name: "Problems" })).toContainText("Cron takes");
  await expect(dialog).not.toContainText("at startup");
  await press(dialog, "Save");
  await expect(page.locator(".card-text", { hasText: "@reboot" })).toBeVisible();
});
