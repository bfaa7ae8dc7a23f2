import { readFileSync } from "node:fs";
import { expect, expectAccessible, test } from "./harness";
import { press, submit, visit } from "./screens";

const sorting = (instruction: string) => `
description: Sorts an alert.
fields: {alert: text, severity: {type: choice, options: [outage, noise]}}
trigger: {form: [alert]}
steps:
  sort: {agent: ${instruction}, input: [alert], output: [severity]}
`;

test("a developer compares two versions case by case, and Publish tells of it", async ({ pawl, page }) => {
  await pawl.publish("sorting", sorting("Sort it."));
  await pawl.save("sorting", sorting("Sort it with care."));
  let release = () => {};
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  let down = true;
  pawl.model = async ({ text }) => {
    if (text.includes("criterion")) return { calls: [["finish", { fields: { reason: "It is an outage.", verdict: "pass" } }]] };
    if (text.includes("with care")) await held;
    if (down && text.includes("with care") && text.includes("Heartbeat")) return { status: 402, text: "Out of credit." };
    const severity = text.includes("with care") && !text.includes("Checkout") ? "noise" : "outage";
    return { calls: [["finish", { fields: { severity } }]] };
  };
  await pawl.signIn(page, "dev", ["developer"]);
  await page.goto("/workflows");
  await visit(page, "Evaluations");
  await press(page, "New evaluation");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download an empty table for this workflow")]);
  const header = readFileSync(await download.path(), "utf8");
  const rows = "checkout,Checkout fails,outage,,It wakes someone\nbackup,Backup done,noise,,\nheartbeat,Heartbeat,noise,,";
  const give = (text: string) =>
    page.getByLabel("File of cases").setInputFiles({ name: "cases.csv", mimeType: "", buffer: Buffer.from(text) });
  await give(header.replace("severity", "severty") + rows);
  await page.getByRole("checkbox", { name: "Version 1" }).check();
  await submit(page, "Start");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("did you mean expect.severity?");
  await expectAccessible(page);
  await give(header + rows);
  await submit(page, "Start");

  await expect(page.getByText("0 of 6 done")).toBeVisible();
  release();
  const draft = page.getByRole("region", { name: "default on the draft" });
  await expect(page.getByText("Some unscored")).toBeVisible();
  await expect(draft).toContainText("2 of 2 passed");
  await expect(draft).toContainText("Out of credit.");
  await expect(draft).toContainText("1 model-graded");
  await expectAccessible(page);
  down = false;
  await press(page, "Resume");
  await expect(page.getByText("2 cases passed only with default on the draft.")).toBeVisible();
  await page.getByLabel("Cases to show").selectOption("Where they differ");
  await expect(page.getByRole("group", { name: "checkout" })).toBeHidden();
  await expect(page.getByRole("group", { name: "backup" })).toContainText('got "outage", want "noise"');
  await page.getByRole("link", { name: "Open run of backup by default on version 1" }).click();
  await expect(page).toHaveURL(/\/runs\//);
  await expect(page.getByText("Backup done").first()).toBeVisible();

  await page.goto("/workflows/sorting");
  await press(page, "Publish");
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("default on the draft: 3 of 3 (100%)");
  await expect(dialog.getByText("Of another text than this draft")).toHaveCount(1);
  await expectAccessible(page);

  await page.goto("/evaluations");
  await page.getByRole("button", { name: /^Actions for Sorting/ }).click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await submit(page, "Delete");
  await expect(page.getByText("No evaluations")).toBeVisible();
});
