import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import { example, root } from "./build";
import { canvasOf } from "./canvas";
import { dialogsOf } from "./dialogs";
import { expect, test, turns } from "./harness";
import { choose, complete, press, row, say, submit, visit } from "./screens";
import { serve, startGoogle, startSlack } from "./vendors";

// Each test follows one guide in docs/, step by step, and takes its pictures.

test.use({ viewport: { width: 1280, height: 920 } });
test.describe.configure({ mode: "parallel" });
test.beforeEach(({ page, pawl }) => pawl.signIn(page));

/** Saves a picture of a page or a part of it, with a palette. `height` cuts off what lies below. */
async function picture(name: string, of: Page | Locator, height = Number.POSITIVE_INFINITY) {
  const page = "page" in of ? of.page() : of;
  await page.mouse.move(0, 0);
  const box = ("page" in of && (await of.boundingBox())) || { x: 0, y: 0, width: 0, height: 0, ...page.viewportSize() };
  const input = await page.screenshot({ clip: { ...box, height: Math.min(box.height, height) }, animations: "disabled" });
  const file = join(root, "docs/images", `${name}.png`);
  execFileSync("pngquant", ["--force", "--strip", "--nofs", "--output", file, "-"], { input });
  expect(statSync(file).size).toBeLessThan(100_000);
}

/** The code block of a guide, so that what it tells people to paste is what runs. */
const block = (guide: string, language: string) =>
  readFileSync(join(root, "docs", guide), "utf8")
    .split(`\`\`\`${language}\n`)[1]
    ?.split("```")[0]
    ?.replace(/^ {3}/gm, "") ?? "";

async function create(page: Page, from: string, name = from) {
  await page.goto("/workflows");
  await page.getByRole("link", { name: "New workflow" }).click();
  await page.getByRole("button", { name: new RegExp(`^${from}`) }).click();
  await complete(page, "Create", { Name: name });
}

async function publish(page: Page) {
  await press(page, "Publish");
  await complete(page, "Publish version 1");
}

async function start(page: Page, name: string) {
  await visit(page, "Start");
  await page.getByRole("link", { name }).click();
}

async function connect(page: Page, what: string) {
  await page.goto("/connections");
  await page.getByRole("link", { name: "Add a connection" }).click();
  await press(page, what);
}

async function newField(page: Page, Name: string, type: string) {
  const d = dialogsOf(page);
  await d.open("New field");
  await d.fill({ Name });
  await d.choose("Type", type);
  await d.save();
}

const complaint = "The mug from my order A-1001 arrived chipped. Could I have 5 euros back?";
const readsComplaint = turns(
  { calls: [["shop_get_order", { id: "A-1001" }]] },
  { calls: [["finish", { fields: { order_id: "A-1001", amount: 5 } }]] },
);

test("builder.md", async ({ page, pawl }) => {
  await pawl.save("refund", example("refund.yaml"));
  await page.goto("/workflows/refund");
  await press(page, "Show all");
  await expect(canvasOf(page).card("pay")).toContainText("Approval");
  await expect(page.getByRole("tab", { name: "Problems" })).toHaveText("Problems");
  await picture("builder", page);
});

test("first-workflow.md", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  pawl.model = readsComplaint;
  await create(page, "Blank", "goodwill");
  await press(page, "Settings");
  await d.fill({ Description: "Pays back what a complaint asks for." });
  await d.save();
  await c.open("/trigger");
  await d.open("New field");
  await d.fill({ Name: "complaint" });
  await d.flip("External");
  await d.save();
  await d.save();

  await c.add("Add a step on the path from Trigger", "Agent");
  await d.fill({ ID: "read", Instruction: "Look up the order in the {{ complaint }}, and work out how much the customer wants back." });
  await d.tool("shop.get_order");
  await d.checked();
  await picture("first-agent", d.top);
  await d.tile("Output");
  await newField(page, "order_id", "text");
  await newField(page, "amount", "number");
  await d.save();

  await c.add("Add a step on the path from read", "shop.refund");
  await d.fill({ ID: "pay" });
  await d.menu("Insert a field into order", "order_id");
  await d.menu("Insert a field into amount", "amount");
  await d.save();
  await page.getByRole("tab", { name: "Problems" }).click();
  await expect(page.getByText("No problems")).toBeVisible();
  await page.getByRole("tab", { name: "Context" }).click();
  await press(page, "Show all");
  await picture("first-canvas", page);

  await publish(page);
  await start(page, "Goodwill");
  await page.getByLabel("Complaint").fill(complaint);
  await press(page, "Start");
  const request = page.getByRole("region", { name: "Shop: Refund" });
  await expect(request.getByRole("button", { name: "Approve" })).toBeEnabled();
  await picture("first-approval", request);
  await press(request, "Approve");
  await page.getByRole("tab", { name: "Steps" }).click();
  await expect(c.card("pay")).toContainText("Succeeded");
});

test("gmail.md", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  const google = await startGoogle(`${pawl.url}/api/v1/accounts/callback`);
  const mail = (subject: string, body: string) =>
    google.inbox.push(
      `From: customer@example.com\r\nTo: orders@example.com\r\nMessage-ID: <${google.inbox.length}@example.com>\r\nSubject: ${subject}\r\n\r\n${body}`,
    );
  mail("Opening hours", "Are you open on Saturdays?");
  await connect(page, "Gmail");
  await expect(d.input("Redirect address")).toBeVisible();
  await picture("gmail-connect", d.top);
  await d.button("More settings").click();
  await submit(page, "Connect", {
    "OAuth client ID": google.client.id,
    "OAuth client secret": google.client.secret,
    "OAuth address for signing in": `${google.url}/authorize`,
    "OAuth address for tokens": `${google.url}/token`,
    Address: `${google.url}/gmail/v1`,
  });
  await page.getByRole("link", { name: "Allow" }).click();
  await expect(page.getByRole("alert")).toHaveText("gmail is signed in.");

  await create(page, "Blank", "answers");
  await c.add("New step", "gmail.new_mail");
  await d.button("Fetch a sample item").click();
  await expect(d.top.getByText("Opening hours")).toBeVisible();
  await picture("gmail-trigger", d.top);
  await d.fill({ "Look every": "1s" });
  await d.save();
  await c.add("Add a step on the path from Trigger", "Agent");
  await d.fill({ ID: "write", Instruction: "Write a short, friendly reply to the mail in {{ item }}." });
  await d.tile("Output");
  await newField(page, "reply", "text");
  await d.save();
  await c.add("Add a step on the path from write", "gmail.reply");
  await d.fill({ ID: "send", answers: "{{ item.id }}", to: "{{ item.reply_to }}", body: "{{ reply }}" });
  await d.save();
  await publish(page);

  await visit(page, "Triggers");
  await expect(page.getByRole("region", { name: "answers" })).toContainText("Healthy");
  pawl.model = () => ({ calls: [["finish", { fields: { reply: "Thank you for asking. We will look into it today." } }]] });
  mail("Delivery", "When will my order arrive?");
  await visit(page, "Inbox");
  await page.getByRole("link", { name: /Gmail: Reply/ }).click();
  await press(page, "Approve");
  await expect.poll(() => google.sent).toEqual([expect.stringContaining("Subject: Re: Delivery")]);
});

test("site-chat.md", async ({ page, pawl, newPage }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  let tag = "";
  const site = await serve(() => [200, `<!doctype html><body style="font-family: sans-serif"><h1>Your site</h1>${tag}`]);
  pawl.model = () => ({
    text: "Yes. You can send an item back within 30 days of its delivery, and we pay the postage (handbook.md, Returns).",
  });
  await page.goto("/knowledge");
  await press(page, "New collection");
  await complete(page, "Create", { Name: "handbook" });
  await choose(page, page.getByRole("button", { name: "Add documents" }), { "handbook.md": example("handbook.md") });
  await expect(row(page, "handbook.md")).toBeVisible();

  await create(page, "Blank", "help");
  await press(page, "Settings");
  await d.fill({ Description: "Ask us about shipping and returns." });
  await d.save();
  await c.open("/trigger");
  await d.top.getByRole("radio", { name: "Chat" }).click();
  await d.flip("Public");
  await d.enter("Sites", "https://shop.example");
  await d.checked();
  await picture("chat-trigger", d.top);
  await d.enter("Sites", site);
  tag = await d.input("The widget").inputValue();
  await d.save();
  await c.add("Add a step on the path from Trigger", "Agent");
  await d.fill({ Instruction: "Answer the {{ message }} from the handbook. Say so if it has no answer." });
  await d.tile("Input");
  await d.pick("Knowledge", "handbook");
  await d.save();
  await press(page, "Test");
  await say(page, "Can I return an item?");
  await expect(page.getByRole("log")).toContainText("30 days");
  await publish(page);

  const visitor = await newPage({ viewport: { width: 760, height: 560 } });
  await visitor.goto(site);
  await press(visitor, "Chat");
  const chat = visitor.frameLocator("iframe");
  await chat.getByRole("textbox", { name: "Message" }).fill("Can I return an item?");
  await chat.getByRole("button", { name: "Send" }).click();
  await expect(chat.getByRole("list", { name: "Sources" })).toContainText("handbook.md");
  await picture("chat-widget", visitor);
});

test("slack-approvals.md", async ({ page, pawl }) => {
  const [d, slack] = [dialogsOf(page), await startSlack()];
  await connect(page, "Slack");
  await d.button("More settings").click();
  await complete(page, "Connect", { "Bot token": slack.token, "App-level token": slack.appToken, Address: slack.url });
  await connect(page, "Mail or chat");
  await d.choose("Service *", "slack");
  await d.enter("To", "#orders");
  await picture("slack-channel", d.top);
  await d.top.getByRole("button", { name: /^Send a test/ }).click();
  await expect.poll(() => slack.posted).toHaveLength(1);
  await complete(page, "Connect");

  await page.getByRole("button", { name: "Account of admin" }).click();
  await page.getByRole("menuitem", { name: "Linked accounts" }).click();
  await press(page, "Link an account");
  const text = await page.getByRole("textbox", { name: "Message" }).inputValue();
  await picture("slack-link", page, 285);
  await expect.poll(() => slack.send).toBeDefined();
  const event = { type: "message", user: "U0123456789", channel: "D0123456789", channel_type: "im", ts: "1700000001.000001", text };
  slack.send?.({ envelope_id: "1", type: "events_api", payload: { type: "event_callback", team_id: "T1", event_id: "Ev1", event } });
  await expect(page.getByRole("button", { name: /^Unlink Slack/ })).toBeVisible();

  pawl.model = readsComplaint;
  await pawl.publish("complaint", example("complaint.yaml"));
  const run = await pawl.run("complaint");
  await expect.poll(() => Object.keys(slack.buttons)).toEqual(["Approve", "Deny"]);
  const payload = {
    type: "block_actions",
    team: { id: "T1" },
    user: { id: event.user },
    channel: { id: "C0123456781" },
    message: { ts: `1700000000.00000${slack.posted.length}` },
    actions: [{ value: slack.buttons.Approve, action_ts: "1700000002.000001" }],
  };
  slack.send?.({ envelope_id: "2", type: "interactive", payload });
  await expect.poll(() => pawl.api(`GET /runs/${run.id}`)).toMatchObject({ status: "succeeded" });
  await expect.poll(() => slack.updated.join()).toMatch(/approved/i);
});

test("spreadsheet.md", async ({ page }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  const file = { "invoices.csv": block("spreadsheet.md", "csv") };
  const value = (expression: string) => d.top.locator(`[role=treeitem][title^='${expression}:']`);
  await create(page, "Blank", "overdue");
  await c.open("/trigger");
  await newField(page, "sheet", "file");
  await d.save();

  await c.add("Add a step on the path from Trigger", "data.read");
  await d.fill({ ID: "read" });
  await d.menu("Insert a field into file", "sheet");
  await d.button("Enter values").click();
  await choose(page, d.button("Sheet"), file);
  await d.button("Use these values").click();
  await d.button("Try this step").click();
  await expect(value("result.rows[0]")).toBeVisible();
  await value("result.rows").click();
  await expect(value("result.rows")).toContainText("fills rows");
  await picture("sheet-read", d.top);
  await d.save();

  await c.add("Add a step on the path from read", "Code");
  await d.fill({ ID: "pick" });
  await d.pick("Fields that it reads", "rows");
  await d.fill({ JavaScript: block("spreadsheet.md", "js").trim() });
  await newField(page, "late", "json");
  await d.button("Try this step").click();
  await expect(d.top.getByRole("tree").last()).toContainText("late");
  await picture("sheet-code", d.top);
  await d.save();

  await c.add("Add a step on the path from pick", "data.write");
  await d.fill({ ID: "write", name: "overdue.xlsx" });
  await d.menu("Insert a field into rows", "late");
  await d.button("Try this step").click();
  await expect(value("result.file")).toContainText("overdue.xlsx");
  await value("result.file").click();
  await d.save();

  await publish(page);
  await start(page, "Overdue");
  await choose(page, page.getByRole("button", { name: "Sheet" }), file);
  await press(page, "Start");
  await page.getByRole("tab", { name: "Values" }).click();
  await expect(page.getByRole("tabpanel")).toContainText(/INV-2.*INV-4/s);
  await Promise.all([page.waitForEvent("download"), page.getByRole("tabpanel").getByText("overdue.xlsx").click()]);
});

test("test-and-publish.md", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  pawl.model = readsComplaint;
  await pawl.publish("complaint", example("complaint.yaml"));
  await page.goto(`/runs/${(await pawl.run("complaint")).id}`);
  await press(page, "Approve");
  await Promise.all([page.waitForEvent("download"), press(page, "Save as test")]);

  await page.goto("/workflows/complaint");
  await c.open("pay");
  await d.fill({ amount: "{{ min(amount, 4) }}" });
  await d.save();
  await press(page, "Test");
  await press(page, "Fill in from the last run");
  await press(page, "Start the test run");
  await expect(c.card("pay")).toContainText("Waiting");
  await expect(page.getByRole("button", { name: "Approve" })).toBeEnabled();
  await picture("test-run", page);
  await press(page, "Approve");
  await expect(c.card("pay")).toContainText("Succeeded");

  pawl.model = ({ text }) => {
    const [, order_id, amount] = text.match(/order (A-100[2-4])\D*?(\d+) euros/) ?? ["", "A-1004", 0];
    return { calls: [["finish", { fields: { order_id, amount: Number(amount) } }]] };
  };
  await visit(page, "Evaluations");
  await press(page, "New evaluation");
  await Promise.all([page.waitForEvent("download"), press(page, "Download an empty table for this workflow")]);
  const buffer = Buffer.from(block("test-and-publish.md", "csv"));
  await page.getByLabel("File of cases").setInputFiles({ name: "cases.csv", mimeType: "", buffer });
  await submit(page, "Start");
  await expect(page.getByText("2 of 3 passed")).toBeVisible();
  await picture("evaluation", page, 735);

  await page.goto("/workflows/complaint");
  await press(page, "Publish");
  await expect(d.top).toContainText("1 run different");
  await picture("publish", d.top);
  await complete(page, "Publish version 2");
  await press(page, "Versions");
  await d.top.getByRole("button", { name: /^Version 1/ }).click();
  await complete(page, "Restore version 1");
});
