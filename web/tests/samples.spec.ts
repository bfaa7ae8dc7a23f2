import { canvasOf } from "./canvas";
import { dialogsOf, documentOf } from "./dialogs";
import { expect, expectAccessible, phone, test } from "./harness";
import { choose, press } from "./screens";

const source = `fields: {sheet: file, refund_id: text}
trigger: {type: manual, form: [sheet]}
steps:
  read: {action: data.read, with: {file: "{{ sheet }}"}, next: pay}
  pay: {action: shop.refund}
`;

test("values are mapped by a click, a drag or the keyboard", async ({ page, pawl, newPage }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  const value = (expression: string, within = page) => within.locator(`[role=treeitem][title^='${expression}:']`);
  await pawl.signIn(page);
  await pawl.save("refunds", source);
  await page.goto("/workflows/refunds");

  await c.open("read");
  await d.button("Enter values").click();
  await choose(page, d.button("Sheet"), { "in.csv": `Order,Unit Price\n${"A-1001,2.50\n".repeat(30)}` });
  await d.button("Use these values").click();
  await expect(value("sheet")).toContainText("in.csv");
  await d.button("Try this step").click();
  await d.top.getByRole("treeitem", { name: "Show more (10 left)" }).click();
  await expect(value("result.rows[29]")).toBeVisible();
  await value('result.rows[0]["Unit Price"]').click();
  await value("result.rows[0]").focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await d.tile("Output");
  await value("result.rows").dragTo(d.button("Fill a field"));
  await expect(value("result.rows")).toContainText("fills rows");
  await expectAccessible(page);
  await d.save();

  await c.open("pay");
  await d.input("order").click();
  await value("order").click();
  await value("unit_price").dragTo(d.input("amount"));
  await d.tile("Output");
  await d.menu("Fill a field", "refund_id");
  await expect(d.input("Value of refund_id"), "no key is guessed").toHaveValue("");
  await value("result.id").click();
  await d.button("Try this step").click();
  await expect(value("result.amount")).toContainText("2.50");
  await expect(d.top.getByText("It was mocked")).toBeVisible();
  await d.save();
  expect(await documentOf(pawl, "refunds")).toMatchObject({
    fields: { unit_price: "number", order: "text", rows: "json" },
    steps: {
      read: {
        result: { unit_price: '{{ result.rows[0]["Unit Price"] }}', order: "{{ result.rows[0].Order }}", rows: "{{ result.rows }}" },
      },
      pay: { with: { order: "{{ order }}", amount: "{{ unit_price }}" }, result: { refund_id: "{{ result.id }}" } },
    },
  });

  const small = await newPage(phone);
  await pawl.signIn(small);
  await small.goto("/workflows/refunds");
  await canvasOf(small).open("pay");
  await press(small, "Sample values");
  await value("result.currency", small).tap();
  await expect(small.getByRole("tab", { name: "Output" })).toContainText("currency");
  await expectAccessible(small);
});
