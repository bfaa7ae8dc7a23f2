import { canvasOf } from "./canvas";
import { dialogsOf, documentOf } from "./dialogs";
import { expect, test } from "./harness";
import { act, complete, loseReply, press, row, submit } from "./screens";

const pay = "description: Pays.\nsteps: {pay: {action: shop.refund, with: {order: A-1001, amount: 1}, approval: false}}";

test("a lost reply or a double click makes nothing twice", async ({ page, pawl }) => {
  await pawl.publish("pay", pay);
  await pawl.signIn(page);
  const runs = async () => (await pawl.api<{ runs: unknown[] }>("GET /runs")).runs.length;

  await page.goto("/start/pay");
  await loseReply(page, "/workflows/pay/runs");
  await press(page, "Start");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await press(page, "Start");
  await press(page, "Fork");
  expect(await runs()).toBe(1);

  const first = new URL(page.url()).pathname;
  await loseReply(page, "/resume");
  await press(page, "Start the fork");
  await expect(page.getByText("cannot be reached")).toBeVisible();
  await press(page, "Start the fork");
  await expect(page.getByRole("link", { name: "forked from another run" })).toBeVisible();
  expect(await runs()).toBe(2);

  await page.goto(first);
  await press(page, "Fork");
  await page.getByRole("button", { name: "Start the fork" }).dblclick({ delay: 30 });
  await expect(page.getByRole("link", { name: "forked from another run" })).toBeVisible();
  expect(await runs()).toBe(3);
});

test("an older reading undoes nobody's change, and a token gives no role", async ({ page, pawl }) => {
  await pawl.api("PUT /users/ann", { roles: ["approver", "developer"] });
  await pawl.signIn(page);
  await page.goto("/users");
  await act(page, "ann", "Edit");
  await pawl.api("PUT /users/ann", { roles: ["approver"] });
  await complete(page, "Save", { "Mail address": "ann@example.com" });
  expect(await pawl.api("GET /users/ann")).toMatchObject({ roles: ["approver"], email: "ann@example.com" });

  await act(page, "ann", "Edit");
  await pawl.api("PUT /users/ann", { roles: [] });
  await page.getByRole("checkbox", { name: "Requester" }).check();
  await submit(page, "Save");
  await expect(page.getByRole("alert")).toContainText("ann has changed since you read it");
  await complete(page, "Cancel");
  await expect(row(page, "ann@example.com")).toContainText("None");

  await page.goto("/tokens");
  await press(page, "New token");
  await page.getByLabel("Acts as").first().fill("ann");
  await submit(page, "Create", { "What it is for": "Import" });
  await expect(page.getByRole("alert")).toContainText("does not have the role requester");

  await pawl.api("PUT /buckets/notes", { description: "Old" });
  await page.goto("/buckets/notes");
  await act(page, "notes", "Edit the description");
  await pawl.api("PUT /buckets/notes", { description: "Theirs" });
  await submit(page, "Save", { Description: "Mine" });
  await expect(page.getByRole("alert")).toContainText("has changed since you read it");
  await complete(page, "Cancel");
  await expect(page.getByText("Theirs")).toBeVisible();
});

test("the trigger's dialog says who may start, and others do not see the workflow", async ({ page, pawl, newPage }) => {
  await pawl.save("pay", pay);
  await pawl.publish("open", pay);
  await pawl.signIn(page);
  await page.goto("/workflows/pay");
  await canvasOf(page).open("/trigger");
  const dialog = dialogsOf(page);
  await dialog.enter("Who may start it", "finance");
  await dialog.save();
  expect((await documentOf(pawl, "pay")).trigger).toEqual({ by: ["finance"] });
  await pawl.api("POST /workflows/pay/publish");

  for (const group of ["finance", "sales"]) {
    const theirs = await newPage();
    await pawl.signIn(theirs, `of-${group}`, ["requester"], [group]);
    await theirs.goto("/start");
    await expect(theirs.locator('a[href^="/start/"]')).toHaveCount(group === "finance" ? 2 : 1);
  }
});
