import { canvasOf } from "./canvas";
import { dialogsOf, documentOf, inspect } from "./dialogs";
import { expect, test } from "./harness";
import { press } from "./screens";

test.beforeEach(({ page, pawl }) => pawl.signIn(page));

test("a task graph is built by clicking, and runs", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  await pawl.save("review", "name: review\n");
  await page.goto("/workflows/review");
  await c.add("Add a step on the path from Trigger", "Tasks");
  for (const id of ["security", "style"]) {
    await d.open("Add a task", "Agent");
    await d.fill({ ID: id, Instruction: `Check the ${id}.` });
    await d.save();
  }
  await d.open("Add a task", "Agent");
  await d.fill({ ID: "report", Instruction: "Write one report." });
  await d.pick("Waits for", "security", "style");
  await d.save();

  await d.open("Add a task", "Wait");
  await d.cancel();
  await d.open("Edit style");
  await d.pick("Waits for", "report");
  await expect(d.problems).toContainText("report");
  await page.keyboard.press("Escape");
  await d.answer("Discard your changes?", "Discard");
  await d.fill({ ID: "review", "Tasks at once": "2" });
  await inspect(page);
  await d.save();

  pawl.model = ({ text }) => {
    if (!text.includes("Write one report"))
      return { text: `## Handover\nfault in ${text.includes("Check the style") ? "style" : "security"}` };
    return { text: text.match(/fault in \w+/g)?.join(", ") };
  };
  await pawl.api("POST /workflows/review/publish");
  expect(await pawl.run("review")).toMatchObject({ status: "succeeded", answer: "fault in security, fault in style" });
  const { concurrency, tasks } = (await documentOf(pawl, "review")).steps.review;
  expect([concurrency, ...Object.keys(tasks)]).toEqual([2, "security", "style", "report"]);
});

test("a flow is built by clicking, and an agent calls it", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  await pawl.save("help", "name: help\n");
  await page.goto("/workflows/help");
  await press(page, "Settings");
  await d.open("Add a flow");
  await d.fill({ Name: "Order status", Description: "Says where an order is." });
  await d.open("Add a parameter");
  await d.fill({ Name: "order", Description: "The order's number" });
  await d.save();
  await d.open("Add a step", "Action");
  await d.tool("shop.get_order", "Choose a tool");
  await expect(d.problems, "with no word of YAML").toContainText(/needs a value for id(?!;)/);
  await d.menu("Insert a field into id", "input.order");
  await d.tile("Output");
  await expect(d.top.getByRole("treeitem", { name: "status Text" })).toBeVisible();
  await d.open("Fill a field", "New field");
  await d.fill({ Name: "status" });
  await d.save();
  await expect(d.input("Value of status")).toHaveValue("{{ result.status }}");
  await d.save();
  await d.fill({ Result: "It is " });
  await d.menu("Insert a field into Result", "status");
  await expect(d.top.getByText("As a tool it is flow.order_status")).toBeVisible();
  await inspect(page);
  await d.save();
  await d.save();

  await c.add("Add a step on the path from Trigger", "Agent");
  await d.fill({ Instruction: "Say where A-1001 is." });
  await d.tool("flow.order_status");
  await d.save();

  await c.open("flow.order_status");
  await d.mode("JSON Schema");
  await expect(d.input("Schema of the parameters")).toHaveValue(/The order's number/);
  await d.flip("Strict");
  await d.fill({ Name: "Find order" });
  await d.save();
  expect((await documentOf(pawl, "help")).flows["Find order"]).toMatchObject({ strict: false, schema: { required: ["order"] } });

  pawl.model = ({ turn, messages }) =>
    turn === 0 ? { calls: [["find_order", { order: "A-1001" }]] } : { text: messages.at(-1)?.content ?? "" };
  await pawl.api("POST /workflows/help/publish");
  expect(await pawl.run("help")).toMatchObject({ status: "succeeded", answer: expect.stringContaining("It is delivered") });
});

test("fields, a for_each and the steps within it are built by clicking, and run", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  await pawl.save("totals", "name: totals\nfields:\n  question: {type: text, optional: true}\n");
  await page.goto("/workflows/totals");
  await press(page, "New field");
  await d.fill({ Name: "order ids" });
  await d.button("Add").click();
  await expect(d.top.getByRole("alert")).toContainText("order ids");
  await expect(d.top.getByRole("alert"), "which edit it was").not.toContainText("rename");
  await d.fill({ Name: "orders" });
  await d.choose("Type", "choice");
  await d.enter("Options", "A-1001", "A-1002");
  await d.mode("Collect");
  await d.choose("Default", "A-1001");
  await d.flip("External");
  await inspect(page);
  await d.save();

  await c.add("Add a step on the path from Trigger", "For each");
  await d.menu("Insert a field into List", "orders");
  await d.fill({ ID: "each", "Name of the item": "order", "Items at once": "2" });
  await d.choose("If an item fails", "skip");
  await d.choose("Collect the failed items in", "orders");
  await d.open("Add a step", "Action");
  await d.fill({ ID: "pay" });
  await d.tool("shop.refund", "Choose a tool");
  await d.menu("Insert a field into order", "order");
  await d.fill({ amount: "1.50" });
  await d.button("Who approves, and when").click();
  await d.menu("Add an exception", "amount");
  await d.fill({ "Exceptions for amount: value": "5" });
  await d.button("Errors and time limit").click();
  await d.fill({ "Time limit": "30s", Attempts: "3", "Pause between attempts": "2s" });
  await d.choose("If it fails", "end");
  await inspect(page);
  await d.save();
  await d.open("Add a step", "Wait");
  await d.fill({ "Length of time": "soon" });
  await expect(d.input("Length of time")).toHaveAttribute("aria-invalid", "true");
  await inspect(page);
  await d.fill({ "Length of time": "0" });
  await d.save();
  await d.open("Add a step", "Set fields");
  await d.open("Fill a field", "New field");
  await d.fill({ Name: "paid" });
  await d.mode("Collect");
  await d.save();
  await d.menu("Insert a field into Value of paid", "order");
  await inspect(page);
  await d.save();
  await d.open("Add a step", "Confirmation");
  await d.fill({ Question: "Was {{ order }} right?", "Time to answer": "1ms" });
  await d.enter("Who answers", "admin");
  await d.choose("Without an answer", "confirm");
  await d.choose("If denied", "abort");
  await d.button("Keep the question, or skip it").click();
  await d.choose("Keep the question in", "question");
  await inspect(page);
  await d.save();
  await d.fill({ "Name of the item": "id" });
  await inspect(page);
  await d.save();

  const { fields, steps } = await documentOf(pawl, "totals");
  expect(fields.orders).toEqual({ type: "choice", options: ["A-1001", "A-1002"], collect: true, default: ["A-1001"], external: true });
  expect(steps.each).toEqual({
    for_each: "{{ orders }}",
    as: "id",
    concurrency: 2,
    on_item_error: "skip",
    failed: "orders",
    steps: {
      pay: {
        action: "shop.refund",
        with: { order: "{{ id }}", amount: 1.5 },
        approval: { unless: { amount: { at_most: 5 } } },
        timeout: "30s",
        retry: { attempts: 3, backoff: "2s" },
        on_error: "end",
        next: "wait",
      },
      wait: { wait: 0, next: "set" },
      set: { set: { paid: "{{ id }}" }, next: "confirm" },
      confirm: {
        confirm: "Was {{ id }} right?",
        by: ["admin"],
        timeout: "1ms",
        on_timeout: "confirm",
        on_deny: "abort",
        output: ["question"],
      },
    },
  });
  await pawl.api("POST /workflows/totals/publish");
  const { id } = await pawl.run("totals");
  await expect.poll(() => pawl.api(`GET /runs/${id}`)).toMatchObject({ status: "succeeded", fields: { paid: ["A-1001"] } });
});
