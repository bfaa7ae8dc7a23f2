import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { expect, expectAccessible, type ModelReply, phone, reportOpening, shown, test } from "./harness";
import { press } from "./screens";

const support = `
description: Answers a question about an order.
fields:
  order: {type: text, description: "The order's number, such as A-1001"}
  reference: number
  tone: {type: choice, options: [plain, warm], default: plain}
  receipt: {type: file, optional: true}
trigger: {form: [order, reference, tone, receipt]}
steps:
  help: {agent: "Help with {{ order }}.", ask: true}
`;

test("a requester starts a workflow and answers it after a crash, and a developer watches it speak", async ({ pawl, newPage }) => {
  await pawl.publish("support", support);
  const reader = new EventEmitter();
  async function* slowly() {
    yield "Your mug is **on its way**";
    await once(reader, "read");
    yield ", and comes on Friday.";
    for (let line = 1; line <= 40; line++) yield `\n\nLine ${line}.`;
  }
  const replies = (): ModelReply[] => [
    { calls: [["tell_user", { message: "I am looking it up." }]] },
    { calls: [["ask_user", { question: "Is it the blue mug?" }]] },
    { text: slowly() },
  ];
  pawl.model = ({ turn }) => replies()[turn] ?? {};
  const page = await newPage(phone);
  await pawl.signIn(page, "sales", ["requester"]);
  await page.goto("/start");
  await expect(page.getByText("Answers a question about an order.")).toBeVisible();
  await expectAccessible(page);
  await page.getByRole("link", { name: /Support/ }).click();
  await page.getByLabel("Order").fill("A-1001");
  await page.getByLabel("Reference").fill("soon");
  await page.locator("input[type=file]").setInputFiles({ name: "receipt.txt", mimeType: "text/plain", buffer: Buffer.from("Paid.") });
  await press(page, "Start");
  await expect(page.getByLabel("Reference")).toHaveAccessibleDescription(/"soon" is not a number/);
  await expectAccessible(page);
  await page.getByLabel("Reference").fill("9007199254740993");
  await press(page, "Start");

  await expect(page.getByRole("log")).toContainText("I am looking it up.");
  await page.getByLabel("Your answer").fill("Yes, the blue one.");
  await expect(page.getByRole("tab")).toHaveText(["Activity", "Values"]);
  await expectAccessible(page);
  await pawl.kill();
  await expect(page.getByText("The connection is lost.")).toBeVisible();
  await pawl.start();
  await expect(page.getByText("Waiting for an answer.")).toBeVisible();
  const watcher = await newPage(phone);
  await pawl.signIn(watcher, "builder", ["developer"]);
  await watcher.goto(page.url());
  await expect(watcher.getByRole("log")).toContainText("I am looking it up.");
  await press(page, "Send");
  await expect(watcher.locator("strong")).toHaveText("on its way");
  await expect(page.getByText("Working…")).toBeVisible();
  await expect(page.locator("strong"), "what a model is saying is not for the requester").toHaveCount(0);
  reader.emit("read");
  await expect(page.getByRole("status").filter({ hasText: "Succeeded" }), "the view follows").toBeInViewport();
  await expect(page.getByText("Your mug is on its way, and comes on Friday.")).toHaveCount(1);
  await expect(page.getByText("I am looking it up.")).toHaveCount(1);

  await page.getByRole("tab", { name: "Values" }).click();
  await expect(shown(page, "Reference")).toContainText("9007199254740993");
  await expect(shown(page, "Tone")).toContainText("The default");
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: /receipt.txt/ }).click()]);
  expect(readFileSync(await file.path(), "utf8")).toBe("Paid.");
});

const refund = `
description: Answers order mail and pays what a person approves.
fields: {kind: {type: choice, options: [refund, other]}, order_id: text, amount: number, refund_id: {type: text, optional: true}}
trigger: {type: email}
steps:
  triage:
    agent: Work out what the customer wants.
    input: [subject, body]
    output: [kind, order_id, amount]
    tools: [shop.get_order]
    next: route
  route: {condition: kind, rules: [{is: refund, next: pay}], otherwise: reply}
  pay:
    action: shop.refund
    with: {order: "{{ order_id }}", amount: "{{ amount }}"}
    result: {refund_id: "{{ result.id }}"}
    next: reply
  reply: {agent: "Tell the customer about {{ refund_id }}."}
`;

test("a developer finds a run, inspects it, stops, resumes and forks it, and saves it as a test", async ({ page, pawl }) => {
  await pawl.addMailbox();
  await pawl.publish("refund", refund);
  await pawl.publish("broken", "description: Fails.\nsteps: {give_up: {wait: 0s, next: abort}}");
  pawl.model = ({ text, turn, tools }) => {
    const id = text.includes("lamp") ? "A-1002" : "A-1001";
    if (tools.includes("shop_get_order")) {
      return { calls: [turn === 0 ? ["shop_get_order", { id }] : ["finish", { fields: { kind: "refund", order_id: id, amount: 9.5 } }]] };
    }
    return { text: "We have paid you back." };
  };
  const run = await pawl.run("refund", { from: "customer@example.com", subject: "A chipped mug", body: "Please pay me back." });
  await pawl.run("broken");
  await pawl.signIn(page, "builder", ["developer", "approver"]);

  await page.goto("/start/refund");
  const buffer = Buffer.from("From: customer@example.com\r\nSubject: A dim lamp\r\n\r\nPlease pay me back.\r\n");
  await page.locator("input[type=file]").first().setInputFiles({ name: "lamp.eml", mimeType: "message/rfc822", buffer });
  await press(page, "Start");
  await expect(shown(page, "Order")).toContainText("A-1002");

  await page.goto("/runs");
  const rows = page.getByRole("main").getByRole("link");
  await expect(rows).toHaveCount(3);
  await expectAccessible(page);
  await page.getByLabel("Status").selectOption("Failed");
  await expect(rows).toHaveText([/Broken/]);
  await page.getByLabel("Search the runs").fill("CHIPPED");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  await expect(rows).toHaveCount(3);
  await page.getByLabel("Search the runs").fill("order_id=a-1001");
  await expect(rows).toHaveText([/A chipped mug/]);
  await rows.click();
  await expect(page).toHaveURL(new RegExp(run.id));

  // The graph is the one that the run started on.
  await pawl.publish("refund", "description: Does nothing.\nsteps: {rest: {wait: 0s}}");
  await page.reload();
  const card = (id: string) => page.getByRole("region", { name: "Graph" }).locator(`[data-id="${id}"]`);
  await expect(card("pay")).toContainText("Waiting");
  await expect(page.getByRole("button", { name: "Approve" })).toBeVisible();
  await press(page, "Stop");
  await press(page, "Stop the run");
  await expect(page.getByText("Stopped by builder.")).toBeVisible();
  await pawl.api(`POST /runs/${run.id}/resume`); // as someone else
  await expect(page.getByRole("button", { name: "Approve" })).toBeVisible();
  await pawl.api(`POST /runs/${run.id}/stop`);
  await press(page, "Resume");
  await press(page, "Approve");
  await expect(page.getByRole("region", { name: "Step reply" })).toContainText("We have paid you back.");

  await page.getByRole("button", { name: "Show all" }).click();
  await card("pay").click();
  await expect(page.getByRole("group", { name: "Call of shop.refund" })).toContainText("Approved by builder");
  await page.getByRole("listbox", { name: "Timeline" }).press("Home");
  const triage = page.getByRole("region", { name: "Step triage" });
  await expect(triage).toContainText("2 model calls · 200 tokens in, 20 out · $0.003");
  await expect(triage).toContainText("A chipped mug");
  await triage.getByText("Result", { exact: true }).click();
  await expect(triage).toContainText("Ceramic mug");
  await expectAccessible(page);

  await page.getByRole("tab", { name: "Events" }).click();
  await page.getByLabel("Filter the events").fill("call sent");
  await page.getByRole("option").click();
  await expect(shown(page, "Key")).toContainText(run.id);
  await expectAccessible(page);
  await page.getByRole("tab", { name: "Values" }).click();
  await expect(shown(page, "Kind")).toContainText("Written by triage");
  await expect(shown(page, "Subject")).toContainText("Given at the start");
  await expectAccessible(page);
  await shown(page, "Refund ID").getByRole("button", { name: "pay" }).click();
  await expect(page.getByRole("region", { name: "Step pay" })).toContainText("R-1");

  const [file] = await Promise.all([page.waitForEvent("download"), press(page, "Save as test")]);
  expect(readFileSync(await file.path(), "utf8")).toContain("A chipped mug");

  await press(page, "Fork");
  await expect(page.getByLabel("From the step")).toHaveValue("pay");
  await expect(page.getByText("The fork may repeat 1 write of this run")).toBeVisible();
  await expectAccessible(page);
  await page.getByText("Change values").click();
  await page.getByRole("textbox", { name: "Amount" }).fill("2.00");
  await press(page, "Start the fork");
  await expect(page.getByRole("link", { name: "forked from another run" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Shop: Refund" })).toContainText("2.00");

  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("row", { name: /Broken/ }).getByRole("cell")).toHaveText(["Broken", "1", "1", "–", "$0.00"]);
  await expect(page.getByRole("region", { name: "Runs" }).getByRole("img", { name: /: 4$/ })).toBeVisible();
  await expect(page.getByRole("region", { name: "Cost" })).toContainText("$0.0075"); // five model calls
  await expectAccessible(page);
});

test("of several paths to one step, only the one that was taken is drawn so", async ({ page, pawl }) => {
  await pawl.publish(
    "sort",
    `
description: Has many ways to few steps.
fields: {size: {type: number, default: 5}}
steps:
  first: {condition: size, rules: [{below: 1, next: second}, {below: 10, next: second}], otherwise: second}
  second: {condition: size, rules: [{above: 100, next: work}], otherwise: work}
  work: {wait: 0s, next: again}
  again: {condition: size, rules: [{is: 5, next: work, label: once more}], otherwise: last, rounds: 2, on_limit: last}
  last: {wait: 0s}
`,
  );
  const run = await pawl.run("sort");
  await pawl.signIn(page);
  await page.goto(`/runs/${run.id}`);
  const labels = (taken: boolean) => page.locator(`.canvas-label[data-taken=${taken}]`);
  await expect(labels(true)).toHaveText(["below 10", "all others", "once more", "round limit (2)"]);
  await expect(labels(false)).toHaveText(["below 1", "all others", "above 100", "all others"]);
});

test("a run of 10,000 events opens, and its last step is one key away", async ({ page, pawl }) => {
  await pawl.publish(
    "count",
    `
description: Goes through a long list.
fields: {numbers: json, doubles: {type: number, collect: true}}
trigger: {form: [numbers]}
steps:
  each: {for_each: "{{ numbers }}", steps: {double: {set: {doubles: "{{ item * 2 }}"}}}}
`,
  );
  const run = await pawl.run("count", { numbers: Array.from({ length: 2500 }, (_, index) => index + 1) });
  expect(run.events).toBeGreaterThan(10_000);
  await pawl.signIn(page);
  await reportOpening(page, `/runs/${run.id}`, 'main:has(.card) [role="option"][aria-setsize="2501"]');
  await page.getByRole("listbox", { name: "Timeline" }).press("End");
  await expect(shown(page, "Doubles")).toContainText("5000");
  expect(await page.getByRole("option").count()).toBeLessThan(50);
});
