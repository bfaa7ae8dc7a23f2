import { canvasOf } from "./canvas";
import { dialogsOf, documentOf } from "./dialogs";
import { expect, expectAccessible, test } from "./harness";

const source = `fields:
  order: {type: json, default: {id: A-7, lines: [{price: 1.10}, {price: 2}], Wished for: a mug}}
  urgent: {type: boolean, default: true}
  total: number
  note: text
  row: json
steps:
  fill: {set: {total: 0, note: x, urgent: false, row: x}, next: add}
  add: {code: "return {}", input: [order]}
`;

test("expressions and code are completed by keyboard, and show their values", async ({ page, pawl }) => {
  const [c, d, keys] = [canvasOf(page), dialogsOf(page), page.keyboard];
  const active = page.getByRole("option", { selected: true }).and(page.locator("[role=option]"));
  async function take(typed: string, option: string) {
    await keys.type(typed);
    await expect(active).toContainText(option);
    await keys.press("Enter");
  }
  await pawl.signIn(page);
  await pawl.save("sum", source);
  await page.goto("/workflows/sum");
  await c.open("fill");

  await d.input("Value of total").fill("");
  await take("{{ su", "sum(list, value?)");
  await take("ord", "order");
  await take(".li", "lines");
  await keys.type(", .");
  await expect(active).toHaveText("price1.10number");
  await expect(page.getByRole("status").filter({ hasText: "The total of the items" })).toBeVisible();
  await expectAccessible(page);
  await keys.press("Escape");
  await take("p", "price");
  await keys.type(") * 2 }}");
  await expect(d.top.locator("samp")).toHaveText("6.2");

  await test.step("a picked field leaves the cursor behind it, even in an input that takes the place of a list", async () => {
    await d.input("Value of note").fill("Wants ");
    await d.menu("Insert a field into Value of note", 'order["Wished for"]');
    await keys.type(", ");
    await expect(d.top.locator("samp").last()).toHaveText("Wants a mug,");
    await d.menu("Insert a field into Value of urgent", "Write an expression");
    await take("tot", "total");
    await keys.type(" > 5");
  });

  await test.step("a dropped value gets braces only where it needs them", async () => {
    const dataTransfer = await page.evaluateHandle(() => new DataTransfer());
    await dataTransfer.evaluate((transfer) => transfer.setData("text/plain", "{{ order.id }}"));
    await d.input("Value of note").dispatchEvent("drop", { dataTransfer });
    await keys.type(" {{ lower(");
    await d.input("Value of note").dispatchEvent("drop", { dataTransfer });
    await keys.type(") }}");
  });
  await test.step("picked values make an object, with or without quotes around them", async () => {
    await d.input("Value of row").fill('{"old": "{{ order[\\"id\\"] }}", "text": "for {{ order["Wished for"] }}", "bare": ');
    await d.menu("Insert a field into Value of row", 'order["Wished for"]');
    await keys.type("}");
    await expect(d.top.locator("samp").last()).toHaveText('{"bare": "a mug", "old": "A-7", "text": "for a mug"}');
  });
  await d.save();
  expect((await documentOf(pawl, "sum")).steps.fill.set).toEqual({
    row: { old: '{{ order["id"] }}', text: 'for {{ order["Wished for"] }}', bare: '{{ order["Wished for"] }}' },
    total: "{{ sum(order.lines, .price) * 2 }}",
    note: 'Wants {{ order["Wished for"] }}, {{ order.id }} {{ lower(order.id) }}',
    urgent: "{{ total > 5 }}",
  });

  await c.open("add");
  await d.input("JavaScript").fill("");
  await keys.type("if (true) {\nreturn order.");
  await page.getByRole("option", { name: /^Wished for/ }).click();
  await keys.type(" + ord");
  await expect(active).toContainText("order");
  await keys.press("Escape");
  await keys.type(" 1");
  await expect(d.top.locator(".cm-lintRange-error")).toHaveText('return order["Wished for"] + ord 1');
  await d.save();
  expect((await documentOf(pawl, "sum")).steps.add.code).toBe('if (true) {\n  return order["Wished for"] + ord 1\n}');
});
