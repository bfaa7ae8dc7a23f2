import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { test as base, expect, expectAccessible, phone, shown, turns } from "./harness";
import { press } from "./screens";

/** A server beside Pawl: it takes notices, and leaves the outcome of any other write open. */
type Outside = { host: string; notices: { data: { url: string } }[]; writes: number };

const test = base.extend<{ outside: Outside }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  outside: async ({}, use) => {
    const outside: Outside = { host: "", notices: [], writes: 0 };
    const server = createServer(async (request, response) => {
      if (request.url === "/notices") outside.notices.push((await json(request)) as Outside["notices"][number]);
      else outside.writes++;
      response.writeHead(request.url === "/notices" ? 204 : 504).end();
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    outside.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    await use(outside);
    server.close().closeAllConnections();
  },
});

const refund = `
description: Pays back what two people in finance approve.
fields: {order: text, asked: {type: number, external: true}}
trigger: {form: [order, asked]}
steps:
  pay:
    action: shop.refund
    with: {order: "{{ order }}", amount: "{{ asked }}"}
    approval: {by: [finance], quorum: 2, timeout: 2d}
`;

test("two people in finance edit, approve and deny on their phones", async ({ pawl, outside, newPage }) => {
  await pawl.kill();
  await pawl.start({
    server: { url: pawl.url },
    notify: { desk: { webhook: `http://${outside.host}/notices`, secret: btoa("thirty-two bytes for a test only") } },
  });
  await pawl.publish("refund", refund);
  const [clerk, controller] = [await newPage(phone), await newPage(phone)];
  await pawl.signIn(clerk, "clerk", ["approver"], ["finance"]);
  await pawl.signIn(controller, "controller", ["approver"], ["finance"]);

  await clerk.goto("/");
  await expect(clerk.getByText("Nothing waits for you")).toBeVisible();
  await expect(clerk.getByRole("navigation").getByRole("link")).toHaveText(["Inbox", "Runs", "Allowances"]);
  const run = await pawl.run("refund", { order: "A-1002", asked: 64.5 });
  const row = clerk.getByRole("link", { name: /Shop: Refund/ });
  await expect(row).toContainText("0 of 2 approvals");
  await expect(row).toContainText("1 d 23 h left");
  await expectAccessible(clerk);
  await row.click();
  await expect(shown(clerk, "Amount")).toContainText(/External\s*64\.5/);
  await expect(shown(clerk, "Order")).not.toContainText("External");
  await expect(clerk.getByText("It takes 2 approvals from finance.")).toBeVisible();

  await expect.poll(() => outside.notices.length).toBeGreaterThan(0);
  await controller.goto(String(outside.notices[0]?.data.url));
  await expect(controller.getByRole("button", { name: "Approve" })).toBeVisible();

  await press(clerk, "Edit");
  await clerk.getByRole("textbox", { name: "Amount" }).fill("a lot");
  await press(clerk, "Approve with changes");
  await expect(clerk.getByRole("textbox", { name: "Amount" })).toHaveAccessibleDescription(/a lot/);
  await expectAccessible(clerk);
  await clerk.getByRole("textbox", { name: "Amount" }).fill("30.10");
  await press(clerk, "Approve with changes");
  await expect(clerk.getByText("It now waits for the others.")).toBeVisible();

  // The values changed under the second approver's finger, so they have to look again.
  await expect(shown(controller, "Amount")).toContainText("30.10");
  await expect(controller.getByRole("button", { name: "Approve" })).toBeHidden();
  await expect(controller.getByText("Approved so far by clerk; 1 more to go.")).toBeVisible();
  await expectAccessible(controller);
  await press(controller, "I have read the new values");
  await press(controller, "Approve");
  for (const page of [controller, clerk]) await expect(page.getByText("Approved by clerk and controller, with changes")).toBeVisible();
  expect(await pawl.api(`GET /runs/${run.id}?wait=30s`)).toMatchObject({ status: "succeeded" });

  const second = await pawl.run("refund", { order: "A-1004", asked: 549 });
  await controller.getByRole("link", { name: "Next request" }).click();
  await press(controller, "What led to this");
  await expect(shown(controller, "Asked")).toContainText("549");
  await press(controller, "Deny");
  await controller.getByLabel("Reason").fill("The machine works.");
  await press(controller, "Deny");
  await expect(controller.getByRole("status")).toContainText(/Denied by controller\s*The machine works./);
  expect(await pawl.api(`GET /runs/${second.id}?wait=30s`)).toMatchObject({ status: "denied" });
});

test("a question, a confirmation and a doubt are each answered in their own way", async ({ pawl, outside, newPage }) => {
  await pawl.kill();
  await pawl.start({ network: { allow: [outside.host] } });
  await pawl.publish(
    "courier",
    `
description: Books a courier.
steps:
  plan: {agent: Plan the delivery., ask: {to: [dispatch]}, next: check}
  check: {confirm: "Book the courier for 12.50?", by: [dispatch], timeout: 1h, on_confirm: book}
  book:
    action: http.request
    with: {method: POST, url: "http://${outside.host}/bookings", body: One parcel}
    approval: false
`,
  );
  const question = `Which **door**? <b>Say</b> ![a map](http://${outside.host}/map.png)`;
  pawl.model = turns({ calls: [["ask_user", { question }]] }, { text: "Planned." });
  const run = await pawl.run("courier");
  const page = await newPage(phone);
  await pawl.signIn(page, "dispatcher", ["approver"], ["dispatch"]);
  await page.goto("/inbox");
  await page.getByRole("link", { name: /Courier has a question/ }).click();
  await expect(page.locator("strong")).toHaveText("door");
  await expect(page.getByText("<b>Say</b> [image: a map]")).toBeVisible();
  await page.getByLabel("Your answer").fill("The back door.");
  await expectAccessible(page);
  await press(page, "Send");
  await expect(page.getByText("Answered by dispatcher")).toBeVisible();

  await page.getByRole("link", { name: "Next request" }).click();
  await expect(page.getByText("Book the courier for 12.50?")).toBeVisible();
  await press(page, "Confirm");
  await expect(page.getByText("Confirmed by dispatcher")).toBeVisible();

  await page.getByRole("link", { name: "Next request" }).click();
  await expect(shown(page, "Body")).toContainText("One parcel");
  await expect(page.getByRole("note")).toContainText("It is not known whether http.request was carried out");
  await page.getByLabel("It went through").check();
  await expectAccessible(page);
  await press(page, "Send");
  await expect(page.getByText("It went through, says dispatcher")).toBeVisible();
  expect(await pawl.api(`GET /runs/${run.id}?wait=30s`)).toMatchObject({ status: "succeeded" });
  expect(outside.writes).toBe(1);
});

test("a request names its item, a doubt asks for the result, and the run counts its failed items", async ({ pawl, outside, page }) => {
  await pawl.kill();
  await pawl.start({ network: { allow: [outside.host] } });
  await pawl.publish(
    "parcels",
    `
description: Books parcels.
fields: {codes: {type: text, collect: true}}
steps:
  each:
    for_each: [H-1, H-2]
    as: order
    concurrency: 1
    on_item_error: skip
    steps:
      ship: {wait: 0s, approval: true, next: book}
      book:
        action: http.request
        with: {method: POST, url: "http://${outside.host}/bookings"}
        result: {codes: "{{ result.code }}"}
        approval: false
`,
  );
  const run = await pawl.run("parcels");
  await pawl.signIn(page, "dispatcher", ["approver", "developer"]);
  await page.goto("/inbox");
  await page.getByRole("link", { name: /Start the step “Ship”.*order H-1/ }).click();
  await expect(page.getByText("step each/item 1/ship")).toBeVisible();
  await press(page, "Approve");

  await page.getByRole("link", { name: "Next request" }).click();
  await expect(page.getByText("Order: H-1")).toBeVisible();
  await page.getByLabel("It went through").check();
  await expect(page.getByText("The step reads result.code, and fails without that.")).toBeVisible();
  await press(page, "Send without a result");

  await page.getByRole("link", { name: "Next request" }).click();
  await expect(page.getByText("Start step ship for order H-2?")).toBeVisible();
  await press(page, "Approve");
  await page.getByRole("link", { name: "Next request" }).click();
  await page.getByLabel("It went through").check();
  await page.getByLabel("Result").fill('{"code": "B-2"}');
  await press(page, "Send");
  await expect(page.getByText("It went through, says dispatcher")).toBeVisible();
  expect(await pawl.api(`GET /runs/${run.id}?wait=30s`)).toMatchObject({ status: "succeeded", fields: { codes: ["B-2"] } });
  expect(outside.writes).toBe(2);

  await page.goto("/runs");
  await page.getByRole("link", { name: /1 failed item/ }).click();
  await expect(page.getByText("1 failed item").first()).toBeVisible();
  await expect(page.getByText("each/item 2/book")).toBeVisible();
});

test("an approver sees their part of a run, an earlier denial, and that a retry waits", async ({ pawl, outside, newPage }) => {
  await pawl.kill();
  await pawl.start({ network: { allow: [outside.host] } });
  await pawl.publish(
    "bonus",
    `
description: Pays a bonus.
fields: {employee: text, salary: number, team: text}
trigger: {form: [employee, salary, team]}
steps:
  pay:
    action: http.request
    with: {method: POST, url: "http://${outside.host}/bonuses", body: "{{ employee }}"}
    approval: {by: [finance], show: [team]}
`,
  );
  const [sales, clerk] = [await newPage(), await newPage()];
  await pawl.signIn(sales, "sales", ["requester"]);
  await pawl.signIn(clerk, "clerk", ["approver"], ["finance"]);
  await sales.goto("/start/bonus");
  await sales.getByLabel("Employee").fill("E-17");
  await sales.getByLabel("Salary").fill("91000");
  await sales.getByLabel("Team").fill("North");
  await press(sales, "Start");
  await expect(sales.getByText("It waits for someone else to answer.")).toBeVisible();
  await expect(sales.getByRole("main")).not.toContainText("/bonuses");

  await clerk.goto("/inbox");
  await clerk.getByRole("link", { name: /Http: Request/i }).click();
  await expect(shown(clerk, "Team")).toContainText("North");
  await expect(shown(clerk, "Salary")).toHaveCount(0);
  await press(clerk, "Deny");
  await clerk.getByLabel("Reason").fill("Paid last month.");
  await press(clerk, "Deny");
  await press(sales, "Resume");

  await clerk.getByRole("link", { name: "Next request" }).click();
  await expect(clerk.getByRole("note")).toContainText(/denied before.*Denied by clerk.*Paid last month/s);
  await expectAccessible(clerk);
  await press(clerk, "Approve");

  await clerk.getByRole("link", { name: "Next request" }).click();
  await press(sales, "Stop");
  await press(sales, "Stop the run");
  await expect(clerk.getByText("Pawl sends it again, but only when the run is resumed.")).toBeVisible();
  await clerk.getByLabel("It did not go through").check();
  await press(clerk, "Send");
  await expect(clerk.getByRole("status")).toContainText("It is sent when the run is resumed.");
  await expect(sales.getByText("waits until the run is resumed")).toBeVisible();
  expect(outside.writes).toBe(1);

  await clerk.getByRole("link", { name: "See the run" }).click();
  await expect(clerk.getByRole("log")).toContainText("Not sent yet");
  await clerk.getByRole("tab", { name: "Values" }).click();
  await expect(shown(clerk, "Employee")).toContainText("E-17");
  await expect(clerk.getByRole("main")).not.toContainText(/91.?000/);
  await clerk.goto("/runs");
  await expect(clerk.getByRole("link", { name: /Bonus/ })).toBeVisible();
});
