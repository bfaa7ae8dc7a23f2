import { example } from "./build";
import { canvasOf } from "./canvas";
import { dialogsOf, documentOf, sourceOf } from "./dialogs";
import { expect, expectAccessible, phone, test } from "./harness";
import { complete, press } from "./screens";

test.use({ viewport: { width: 1440, height: 960 }, permissions: ["clipboard-read", "clipboard-write"] });
test.beforeEach(({ page, pawl }) => pawl.signIn(page, "builder", ["developer"]));

test("the refund workflow is built from blank by clicking, tested, published, approved on a phone and inspected", async ({
  page,
  pawl,
  newPage,
}) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  await pawl.addMailbox();
  await page.goto("/new-workflow");
  await page.getByText("Blank", { exact: true }).click();
  await complete(page, "Create", { Name: "refund" });
  await expect(c.card("/trigger")).toContainText("By hand");

  await test.step("the trigger and the fields", async () => {
    await press(page, "Settings");
    await d.fill({ Description: "Answers order mail and pays only what a person approved." });
    await d.save();
    await c.open("/trigger");
    await d.top.getByRole("radio", { name: "Email" }).click();
    await d.save();
    await expect(c.card("/trigger")).toContainText("External");
    for (const [name, type] of Object.entries({ kind: "choice", order_id: "text", amount: "number", refund_id: "text" })) {
      await press(page, "New field");
      await d.fill({ Name: name });
      await d.choose("Type", type);
      if (name === "kind") await d.enter("Options", "refund", "question");
      if (name === "refund_id") await d.flip("Optional");
      await d.save();
    }
  });

  await test.step("the steps", async () => {
    await c.add("Add a step on the path from Trigger", "Agent");
    await d.fill({ ID: "triage", Instruction: "Work out what the customer wants. Look the order up before you decide." });
    await d.tool("shop.get_order");
    await d.tile("Input");
    await d.pick("Fields that it reads", "subject", "body");
    await d.tile("Output");
    await d.pick("Fields that it fills", "kind", "order_id", "amount");
    await d.save();

    await c.add("Add a step on the path from triage", "Condition");
    await d.fill({ ID: "route" });
    await d.choose("Field", "kind");
    await d.button("Add a rule").click();
    await d.choose("Rule 1: value", "refund");
    await d.choose("Go to", "end");
    await d.save();

    await c.add("Add a step on the path “all others” from route", "Agent");
    await d.fill({ ID: "reply", Instruction: "Write to the customer and say what happened." });
    await d.tile("Input");
    await d.pick("Fields that it reads", "body", "refund_id");
    await d.save();

    await c.add("Add a step on the path “is refund” from route", "Action");
    await d.fill({ ID: "pay" });
    await d.tool("shop.refund", "Choose a tool");
    await d.menu("Insert a field into order", "order_id");
    await d.save();
    await expect(c.card("pay")).toContainText("1 error");
    await page.getByRole("tab", { name: "Problems" }).click();
    await page.getByRole("tabpanel").getByRole("button", { name: /pay/ }).click();
    await d.menu("Insert a field into amount", "amount");
    await d.button("Who approves, and when").click();
    await d.enter("Approvers", "finance");
    await d.tile("Output");
    await d.menu("Fill a field", "refund_id");
    await d.fill({ "Value of refund_id": "{{ result.id }}" });
    await d.choose("If it is denied", "reply");
    await d.save();
    await c.drag(c.port("steps/pay/next"), c.head("reply"));
    await expect.poll(async () => (await documentOf(pawl, "refund")).steps.pay.next).toBe("reply");
    await expect(page.getByText("No problems")).toBeVisible();
  });

  await page.getByRole("tab", { name: "Context" }).click();
  await expect(page.getByRole("listitem", { name: "amount" })).toContainText(/Number · replace.*Filled by triage · read by pay/);
  await expectAccessible(page);

  pawl.model = ({ turn, tools, text }) => {
    if (!tools.includes("shop_get_order")) return { text: text.includes("test-id") ? "The mock has paid." : "We have paid you back." };
    return {
      calls: [
        turn === 0 ? ["shop_get_order", { id: "A-1001" }] : ["finish", { fields: { kind: "refund", order_id: "A-1001", amount: 19.99 } }],
      ],
    };
  };
  const input = { from: "customer@example.com", subject: "A broken mug", body: "Please refund order A-1001." };

  await test.step("a test run is watched on the canvas", async () => {
    await press(page, "Test");
    await page.getByLabel("Subject").fill(input.subject);
    await page.getByLabel("Body").fill(input.body);
    const triage = page.getByRole("group", { name: "Mock of triage" });
    await triage.locator("label").first().click();
    await triage.getByLabel("Kind").selectOption("refund");
    await triage.getByLabel("Order ID").fill("A-1002");
    await triage.getByLabel("Amount").fill("24.90");
    await triage.getByLabel("Answer", { exact: true }).fill("The lamp arrived broken, and the customer asks for 24.90 back.");
    await expectAccessible(page);
    await press(page, "Start the test run");
    await expect(c.card("pay")).toContainText("Waiting");
    await page.reload();
    await expect(c.card("triage")).toContainText("Succeeded");
    await expect(page.getByRole("log", { name: "What has happened" })).toContainText(/Amount.*24\.90/);
    await expectAccessible(page);
    await press(page, "Approve");
    await expect(page.getByText("The mock has paid.")).toBeVisible();
    await expect(page.locator(".canvas-label", { hasText: "is refund" })).toHaveAttribute("data-taken", "true");
    await expect(page.locator(".canvas-label", { hasText: "denied" })).toHaveAttribute("data-taken", "false");
  });

  await test.step("its marks go once the paths are others", async () => {
    const rules = (await documentOf(pawl, "refund")).steps.route.rules;
    const setRules = (value: unknown) =>
      pawl.api("POST /workflows/refund/edits", { edits: [{ op: "set", path: ["steps", "route", "rules"], value }] });
    await setRules([{ is: "question", next: "reply" }, ...rules]);
    await expect(page.locator(".canvas-label", { hasText: "is question" })).toBeVisible({ timeout: 10_000 });
    await expect(page.locator("[data-taken]")).toHaveCount(0);
  });

  await press(page, "Publish");
  await complete(page, "Publish version 1");
  await expect(page.getByText("Published", { exact: true })).toBeVisible();

  const run = await pawl.run("refund", input);
  const clerk = await newPage(phone);
  await pawl.signIn(clerk, "clerk", ["approver"], ["finance"]);
  await clerk.goto("/");
  await clerk.getByRole("link", { name: /Shop: Refund/ }).click();
  await expect(clerk.getByText("19.99")).toBeVisible();
  await press(clerk, "Approve");

  await page.goto(`/runs/${run.id}`);
  await expect(c.card("reply")).toContainText("Succeeded");
  await c.head("pay").click();
  await expect(page.getByRole("region", { name: "Step pay" })).toContainText("clerk");
});

test("edits on the canvas keep the rest of the text, and are undone and redone", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  const source = example("refund.yaml");
  const text = () => expect.poll(() => sourceOf(pawl, "refund"));
  const steps = () => expect.poll(async () => (await documentOf(pawl, "refund")).steps);
  await pawl.save("refund", source);
  await page.goto("/workflows/refund");
  await press(page, "Show all");

  await c.drag(c.port("steps/route/otherwise"), c.head("pay"));
  const connected = source.replace("otherwise: reply", "otherwise: pay");
  await text().toBe(connected);
  await c.saved();
  await page.keyboard.press("Control+z");
  await text().toBe(source);
  await press(page, "Redo");
  await text().toBe(connected);
  await press(page, "Undo");
  await text().toBe(source);

  await test.step("a renamed field is renamed in its uses", async () => {
    await press(page, "refund_id");
    await d.fill({ Name: "receipt" });
    await d.save();
    await expect(c.card("pay")).toContainText("receipt");
    expect((await documentOf(pawl, "refund")).steps.reply.input).toContain("receipt");
    await press(page, "Undo");
    await text().toBe(source);
    await c.saved();
  });

  await test.step("a card stays where it is put, until the canvas is tidied", async () => {
    await c.drag(c.head("reply"), { x: 160, y: 0 });
    await text().toMatch(/\nlayout:\n {2}reply: \[\d+, \d+\]\n$/);
    await press(page, "Tidy up");
    await text().toBe(source);
    await c.saved();
  });

  await test.step("copies lead to each other, and bring their fields and comments to another workflow", async () => {
    await page.locator(".react-flow__pane").click({ position: { x: 20, y: 200 } });
    await c.head("route").click({ modifiers: ["Control"] });
    await c.head("pay").click({ modifiers: ["Control"] });
    await page.keyboard.press("Control+c");
    await page.keyboard.press("Control+v");
    await steps().toMatchObject({ route_2: { rules: [{ next: "pay_2" }, {}] }, route: { rules: [{ next: "pay" }, {}] } });
    await expect(c.card("pay_2")).toHaveClass(/selected/);
    await page.keyboard.press("Delete");
    await expect(c.card("pay_2")).toBeHidden();
    await text().toBe(source);
    await pawl.save("other", "name: other\n");
    await page.goto("/workflows/other");
    await expect(c.card("/trigger")).toBeVisible();
    await page.keyboard.press("Control+v");
    await expect(c.card("pay")).toBeVisible();
    const other = await documentOf(pawl, "other");
    expect(other.fields.amount.type).toBe("number");
    expect(other.steps.route).toMatchObject({ condition: "kind", rules: [{ is: "refund", next: "pay" }, { next: "end" }] });
    expect(other.steps.pay).not.toHaveProperty("on_deny");
    expect((await sourceOf(pawl, "other")).match(/#.*/g)).toEqual([
      "# triage may have given these no value",
      "# it writes, so it waits for approval",
      "# the approver may have changed these two",
    ]);
    await pawl.save("third", "fields: {amount: date}\nsteps:\n  note: {set: {amount: 2030-01-31}}\n");
    await page.goto("/workflows/third");
    await expect(c.card("note")).toBeVisible();
    await page.keyboard.press("Control+v");
    await expect(c.card("pay")).toBeVisible();
    expect(await documentOf(pawl, "third")).toMatchObject({
      fields: { amount: "date", amount_2: { type: "number" } },
      steps: { note: { set: { amount: "2030-01-31" } }, pay: { with: { amount: "{{ amount_2 }}" } } },
    });
    await page.goto("/workflows/other");
  });

  await test.step("the keyboard adds, edits and deletes", async () => {
    await c.card("pay").focus();
    await page.keyboard.press("n");
    await expect(c.search).toBeFocused();
    await expectAccessible(page);
    await page.keyboard.press("Enter");
    await expect(d.input("ID")).toHaveValue("agent");
    await d.save();
    await expect(c.card("agent")).toContainText("1 warning");
    await expect(c.card("agent")).toBeFocused();
    await c.card("pay").focus();
    await page.keyboard.press("Enter");
    await expect(d.input("ID")).toHaveValue("pay");
    await d.top.getByRole("button", { name: /^(Save|Done)$/ }).press("Enter");
    await expect(d.top).toBeHidden();
    await c.card("agent").focus();
    await expect(c.card("agent")).toHaveClass(/selected/);
    await page.keyboard.press("ArrowRight");
    await expect.poll(async () => (await documentOf(pawl, "other")).layout).toHaveProperty("agent");
    await page.keyboard.press("Delete");
    await expect(c.card("agent")).toBeHidden();
  });
});

test("tasks, a for_each, a flow and a loop are built on the canvas", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  const document = () => expect.poll(() => documentOf(pawl, "parts"));
  await pawl.save(
    "parts",
    "fields: {again: {type: boolean, default: false}}\nsteps:\n  decide: {condition: again, rules: [{is: true, next: end}]}\n",
  );
  await page.goto("/workflows/parts");
  await c.add("Add a step on the path from Trigger", "Tasks");
  await d.save();
  for (const id of ["look", "report"]) {
    await c.add("Add a task to tasks", "Agent");
    await d.fill({ ID: id, Instruction: `Now ${id}.` });
    await d.save();
  }
  await c.drag(c.card("tasks/look").locator(".canvas-port"), c.head("tasks/report"));
  await document().toMatchObject({ steps: { tasks: { tasks: { report: { deps: ["look"] } } } } });
  await c.add("Add a step on the path from look to report", "Wait");
  await d.save();
  await document().toMatchObject({ steps: { tasks: { tasks: { wait: { deps: ["look"] }, report: { deps: ["wait"] } } } } });
  await c.drag(c.card("tasks/report").locator(".canvas-port"), c.head("tasks/look"));
  await expect(page.getByRole("alert")).toContainText("cycle");
  await press(page, "Dismiss");

  await press(page, "Show all");
  await c.drag(c.port("steps/decide/rules/0/next"), c.head("tasks"));
  await expect(page.getByText("round limit (3)")).toBeVisible();

  await page.getByText("is true", { exact: true }).hover();
  await press(page, "Remove the path “is true” from decide");
  await document().toMatchObject({ steps: { decide: { rules: [{ next: "end" }] } } });
  await expect(page.getByText("round limit (3)")).toBeHidden();

  await c.drag(c.port("steps/decide/otherwise"), { x: -250, y: 0 });
  await c.pick("Confirmation");
  await d.save();
  await document().toMatchObject({ steps: { decide: { otherwise: "confirm" } } });

  await c.add("New step", "Flow");
  await d.save();
  await press(page, "Show all");
  await c.add("Add a step on the path from the start of helper", "For each");
  await d.save();
  await press(page, "Show all");
  await c.add("Add a step on the path from the start of for_each", "Set fields");
  await d.save();
  await expect(c.card("flow.helper/for_each/set")).toBeVisible();
  await expect(c.card("flow.helper")).toContainText("1 error");
  await press(page, "Show all");
  await expectAccessible(page);

  await pawl.save("plan", '{"nodes": [{"id": "a", "task": "One."}, {"id": "b", "task": "Two.", "deps": ["a"]}]}');
  await page.goto("/workflows/plan");
  await c.add("Add a step on the path from a to b", "Agent");
  await d.save();
  await expect
    .poll(async () => (await documentOf(pawl, "plan")).nodes)
    .toMatchObject([{ id: "a" }, { deps: ["task"] }, { id: "task", deps: ["a"] }]);
});

test("typed YAML saves itself, and no conflict loses anything", async ({ page, pawl }) => {
  const c = canvasOf(page);
  const source = "# Kept.\r\ndescription: Waits.\r\n\r\nsteps:\r\n  first: {wait: 1s, next: second}\r\n\r\n  second: {wait: 2s}\r\n";
  const text = () => expect.poll(() => sourceOf(pawl, "waits"));
  const editor = page.getByRole("textbox", { name: "YAML" });
  const theirs = (path: string[], value: string) => pawl.api("POST /workflows/waits/edits", { edits: [{ op: "set", path, value }] });
  async function append(line: string, typed: string) {
    await editor.locator(".cm-line", { hasText: line }).click();
    await page.keyboard.press("End");
    await page.keyboard.insertText(typed);
  }
  /** Types while the server is out of reach, and meanwhile someone else saves. */
  async function race(type: () => Promise<void>, other: () => Promise<unknown>) {
    await page.context().setOffline(true);
    await type();
    await expect(page.getByRole("alert")).toContainText("cannot be reached");
    await other();
    await page.context().setOffline(false);
  }
  await pawl.save("waits", source);
  await page.goto("/workflows/waits");
  await c.show("YAML");

  await append("second: {", " oops: [");
  await expect(page.locator(".cm-lint-marker-error")).toBeVisible();
  await expectAccessible(page);
  await c.show("Canvas");
  await expect(page.getByText("The text cannot be drawn")).toBeVisible();
  await press(page, "Undo");
  await expect(c.card("second")).toBeVisible();
  await c.show("YAML");

  await race(
    () => append("description", " Twice."),
    () => theirs(["steps", "second", "wait"], "3s"),
  );
  const merged = source.replace("Waits.", "Waits. Twice.").replace("2s", "3s");
  await text().toBe(merged);
  await expect(editor).toContainText("wait: 3s");

  await press(page, "Undo");
  await text().toBe(source.replace("2s", "3s"));
  await c.saved();

  await race(
    () => append("description", " Mine."),
    () => theirs(["description"], "Theirs"),
  );
  await expect(page.getByRole("alert")).toContainText("has changed the same lines");
  await expect(editor).toContainText("Mine.");
  await page.getByRole("link", { name: "Back to the workflows" }).click();
  await press(page, "Stay");
  await press(page, "Keep theirs");
  await expect(editor).toContainText("description: Theirs");
  await press(page, "Undo");
  await text().toContain("Waits. Mine.");
  await c.saved();

  await race(
    () => append("description", " Again."),
    () => theirs(["description"], "Theirs again").then(() => theirs(["steps", "first", "wait"], "9s")),
  );
  await expect(page.getByRole("region", { name: "Lines that clash" })).toHaveText(/Theirs again.*Mine\. Again\.$/);
  await expectAccessible(page);
  await press(page, "Keep mine");
  await text().toMatch(/Waits\. Mine\. Again\..*wait: 9s/s);
  await c.saved();
  await press(page, "Undo");
  await text().toContain("Theirs again");
});

test("a run's steps within a for_each and a flow are shown on their cards", async ({ page, pawl }) => {
  await pawl.publish(
    "nested",
    `
steps:
  each:
    for_each: "{{ [1, 0, 3] }}"
    on_item_error: skip
    steps: {call: {action: flow.rest, next: divide}, divide: {wait: "{{ 0 / item }}"}}
    on_error: never
  never: {wait: 0s}
flows:
  Rest: {description: Rests., steps: {nap: {wait: 0s}}, result: rested}
`,
  );
  const { card } = canvasOf(page);
  await page.goto(`/runs/${(await pawl.run("nested")).id}`);
  await expect(card("each/call")).toContainText("Succeeded ×3");
  await expect(card("flow.rest/nap")).toContainText("Succeeded ×3");
  await expect(card("each/divide")).toContainText("2 succeeded, 1 failed");
  await expect(card("never").locator(".card")).toHaveAttribute("data-status", "unvisited");
});
