import { violations } from "./axe";
import { canvasOf } from "./canvas";
import { dialogsOf, documentOf } from "./dialogs";
import { expect, expectAccessible, phone, test } from "./harness";
import { press } from "./screens";

test("a form shows the price that a person fills in as they confirm", async ({ page, pawl, newPage }) => {
  await pawl.publish(
    "offer",
    `fields: {wanted: text, price: number}
trigger: {type: form, form: [wanted]}
steps:
  ask: {confirm: "What does it cost?", form: [price], on_confirm: reply}
  reply: {respond: {body: "{{ wanted }}: {{ price }} EUR"}}`,
  );
  await pawl.signIn(page);
  const visitor = await newPage(phone);
  await visitor.goto("/forms/offer");
  await visitor.getByLabel("Wanted").fill("<b>Mugs</b>");
  const sent = visitor.getByRole("button", { name: "Send" }).click();
  const open = async () => (await pawl.api<{ requests: { id: string }[] }>("GET /requests")).requests;
  await expect.poll(open).toHaveLength(1);

  await page.goto(`/requests/${(await open())[0]?.id}`);
  await page.getByLabel("Price").fill("much");
  await press(page, "Confirm");
  await expect(page.getByLabel("Price")).toHaveAccessibleDescription(/not a number/);
  await expectAccessible(page);
  await page.getByLabel("Price").fill("1.234,50");
  await press(page, "Confirm");
  await sent;
  await expect(visitor.getByRole("status")).toContainText("<b>Mugs</b>: 1234.50 EUR");
  expect(await violations(visitor)).toEqual([]);
});

test("an answer in HTML runs no script, and has an origin of its own", async ({ page, pawl }) => {
  await pawl.api("PUT /secrets/hook", { value: "a secret for this test alone" });
  await pawl.publish(
    "page",
    `trigger: {type: webhook, secret: hook, methods: [GET]}
steps:
  reply: {respond: {headers: {Content-Type: text/html}, body: "<p>As sent</p><script>document.body.textContent = 'Changed'</script>"}}`,
  );
  await page.setExtraHTTPHeaders({ Authorization: "Bearer a secret for this test alone" });
  await page.goto("/hooks/page");
  await expect(page.getByText("As sent")).toBeVisible();
  expect(await page.evaluate(() => window.origin)).toBe("null");
});

const invoice = `
fields: {amount: number, note: {type: text, optional: true}}
trigger: {type: form, form: [amount]}
steps:
  verify: {confirm: "Is the invoice read right?", on_confirm: reply}
  reply: {respond: {}}
`;

test("a confirmation gets a form and a respond step a body, in their dialogs", async ({ page, pawl }) => {
  await pawl.signIn(page);
  await pawl.save("invoice", invoice);
  await page.goto("/workflows/invoice");
  const dialog = dialogsOf(page);
  const canvas = canvasOf(page);
  await canvas.open("verify");
  await dialog.pick("Form", "amount", "note");
  await dialog.save();
  await canvas.open("reply");
  await dialog.fill({ Body: "Booked {{ amount }}", Status: "201" });
  await dialog.checked();
  await expectAccessible(page);
  await dialog.save();
  await expect
    .poll(async () => (await documentOf(pawl, "invoice")).steps)
    .toMatchObject({ verify: { form: ["amount", "note"] }, reply: { respond: { status: 201, body: "Booked {{ amount }}" } } });
});
