import { canvasOf } from "./canvas";
import { dialogsOf, documentOf } from "./dialogs";
import { expect, expectAccessible, test } from "./harness";

test("a wait for an event is built by clicking, and ended from the run's page", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  await pawl.save("order", "name: order\nfields: {amount: number}\nsteps:\n  paid: {wait: 1h}\n");
  await pawl.signIn(page);
  await page.goto("/workflows/order");
  await c.open("paid");
  await d.mode("For an event");
  await d.fill({ Event: "payment", Key: "A-1" });
  await d.choose("If the time is up", "abort");
  await d.menu("Fill a field", "amount");
  await d.fill({ "Value of amount": "{{ result.amount }}" });
  await d.checked();
  await expectAccessible(page);
  await d.save();
  expect((await documentOf(pawl, "order")).steps.paid).toEqual({
    wait: { event: "payment", key: "A-1", timeout: "3d" },
    result: { amount: "{{ result.amount }}" },
    on_timeout: "abort",
  });

  await pawl.api("POST /workflows/order/publish");
  const { id } = await pawl.api<{ id: string }>("POST /workflows/order/runs", {});
  await page.goto(`/runs/${id}`);
  await expect(page.getByText("paid waits for the event payment with the key A-1")).toBeVisible();
  await page.getByRole("button", { name: "Send the event" }).click();
  const send = page.getByRole("button", { name: "Send", exact: true });
  await page.getByLabel("Payload").fill("{amount");
  await send.click();
  await expect(page.getByText("The payload is not JSON")).toBeVisible();
  await expectAccessible(page);
  await page.getByLabel("Payload").fill('{"amount": 49.9}');
  await send.click();
  await expect(page.getByRole("button", { name: "Send the event" })).toBeHidden();
  await expect.poll(() => pawl.api(`GET /runs/${id}`)).toMatchObject({ status: "succeeded", fields: { amount: 49.9 } });
});
