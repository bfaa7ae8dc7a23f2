import { expect, expectAccessible, test } from "./harness";
import { press, row, say, visit } from "./screens";

const claim = `description: Files a claim.
fields: {total_due: number, paid_on: date}
trigger: {form: [total_due, paid_on]}
steps:
  check: {agent: Check the claim., next: look}
  look: {action: shop.get_order, with: {id: Z-9}}
`;

test("what goes wrong is said once and in its place: in a form, at a model and at a tool", async ({ page, pawl }) => {
  await pawl.publish("claim", claim);
  await pawl.publish("desk", "description: Helps.\ntrigger: {type: chat}\nsteps: {answer: {agent: 'Answer {{ message }}'}}");
  await pawl.signIn(page, "ann", ["developer"]);
  await page.goto("/start/claim");
  const [total, day] = [page.getByLabel("Total due"), page.getByLabel("Paid on")];
  await total.fill("lots");
  await day.fill("3/4/2026");
  await press(page, "Start");
  await expect(total).toBeFocused();
  await expect(total).toHaveAccessibleDescription(/^"lots" is not a number/);
  await expect(day).toHaveAccessibleDescription(/is ambiguous/);
  await expectAccessible(page);
  await total.fill("1234.50");
  await page.getByLabel("Day", { exact: true }).fill("2026-04-03");
  await expect(day).toHaveValue("2026-04-03");

  pawl.model = () => ({ status: 500, text: "The GPU is on fire." });
  await press(page, "Start");
  await expect(page.getByRole("status")).toContainText(/The model failed at check.*HTTP 500: The GPU is on fire.*Next try in/s);
  pawl.model = () => ({ text: "Fine." });
  await page.getByRole("tab", { name: "Steps" }).click();
  await expect(page.getByRole("group", { name: "Call of shop.get_order" })).toContainText("Failed");
  await expect(page.getByText(/there is no order/i)).toHaveCount(1);

  pawl.model = () => ({ status: 500, text: "Still on fire." });
  await page.goto("/start/desk");
  await say(page, "Hello");
  await expect(page.getByText(/The model failed at answer. Next try at .*Still on fire/)).toBeVisible();

  await pawl.api("PUT /users/ann", { roles: ["approver"] });
  await visit(page, "Overview");
  await expect(page.getByRole("navigation").getByRole("link", { name: "Workflows" })).toBeHidden();
  await pawl.signIn(page);
  await page.goto("/audit?actor=Admin&subject=ANN");
  await expect(row(page, "user.change")).toContainText("roles: developer → approver");
});
