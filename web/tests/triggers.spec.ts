import { expect, expectAccessible, test } from "./harness";

const pay = `
fields: {sum: number}
trigger: {form: [sum]}
steps:
  pay: {action: shop.refund, with: {order: A-1001, amount: "{{ sum }}"}}
`;

test("a run on the demo shop says so, refuses ambiguous numbers, and is marked once the shop is real", async ({ page, pawl }) => {
  await pawl.signIn(page);
  await pawl.publish("pay", pay);
  await page.goto("/start/pay");
  await page.getByLabel("Sum").fill("12.500");
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await expect(page.getByLabel("Sum")).toHaveAccessibleDescription(/write 12500 or 12.50/);
  await page.getByLabel("Sum").fill("12.50");
  await page.getByRole("button", { name: "Start", exact: true }).click();

  await expect(page.getByText("Demo shop", { exact: true })).toBeVisible();
  await expect(page.getByRole("note")).toContainText("demo shop, whose refunds move no money");
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Amount").fill("1.200");
  await page.getByRole("button", { name: "Approve with changes" }).click();
  await expect(page.getByLabel("Amount")).toHaveAccessibleDescription(/write 1200 or 1.20/);
  await expectAccessible(page);

  await pawl.kill();
  await pawl.start({ services: { shop: { kind: "http" } } });
  await page.goto("/workflows");
  await expect(page.getByText("Publish again")).toBeVisible();
  await page.goto("/workflows/pay");
  await page.getByRole("button", { name: "Publish", exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("shop is now a real service");
});

test("a blocked schedule leads to the run that holds it", async ({ page, pawl }) => {
  await pawl.signIn(page);
  await pawl.publish("often", "trigger: {type: schedule, every: 1s}\nsteps: {ask: {confirm: 'Go on?', timeout: 1h}}");
  await page.goto("/triggers");
  const card = page.getByRole("region", { name: "often" });
  await expect(card.getByText("Blocked", { exact: true })).toBeVisible({ timeout: 20_000 });
  await expectAccessible(page);
  await card.getByRole("link", { name: "An earlier run" }).click();
  await expect(page).toHaveURL(/\/runs\//);
});
