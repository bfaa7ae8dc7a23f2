import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, expectAccessible, test } from "./harness";
import { act, complete, press, row, submit, visit } from "./screens";

test("each role sees only what it can use", async ({ pawl, newPage }) => {
  const building = ["Workflows", "Evaluations", "Triggers", "Connections", "Skills", "Knowledge", "Buckets", "Agents"];
  const sights = {
    requester: ["Inbox", "Start", "Runs"],
    approver: ["Inbox", "Runs", "Allowances"],
    developer: ["Inbox", "Start", "Runs", "Overview", "Allowances", ...building],
    admin: [
      "Set up",
      "Inbox",
      "Start",
      "Runs",
      "Overview",
      "Allowances",
      ...building,
      "Users",
      "Tokens",
      "Gateways",
      "Secrets",
      "Audit log",
    ],
  };
  for (const role of ["requester", "approver", "developer", "admin"] as const) {
    const page = await newPage();
    const refused: string[] = [];
    page.on("response", (response) => response.status() === 403 && refused.push(response.url()));
    await pawl.signIn(page, role, [role]);
    await page.goto("/");
    await expect(page.getByRole("navigation").getByRole("link")).toHaveText(sights[role]);
    for (const name of sights[role]) {
      await visit(page, name);
      await expect(page.getByRole("navigation").getByRole("link", { name, exact: true })).toHaveAttribute("aria-current", "page");
      await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
    }
    await page.goto("/connections");
    await expect(page.getByText(sights[role].includes("Connections") ? "where tools come from" : "not for your role")).toBeVisible();
    if (role === "developer") await expect(page.getByRole("region", { name: "shop" })).toBeVisible();
    await expect(page.getByRole("button", { name: "Test" }).first()).toBeVisible({ visible: role === "admin" });
    await page.goto("/users");
    await expect(page.getByText(role === "admin" ? "Roles say what" : "not for your role")).toBeVisible();
    expect(refused).toEqual([]);
  }
});

test("an admin manages users, tokens and secrets, and the audit log has it all", async ({ page, pawl, newPage, request }) => {
  await pawl.signIn(page);
  await page.goto("/users");
  await press(page, "Add a user");
  await page.getByRole("checkbox", { name: "Approver" }).check();
  await page.getByRole("textbox", { name: "Groups" }).fill("finance");
  await submit(page, "Add", { Name: "Admin", "Mail address": "finance@example.com" });
  await expect(page.getByRole("alert")).toContainText("There is already a user called admin");
  await expectAccessible(page);
  await submit(page, "Add", { Name: "controller" });
  const link = await page.getByRole("textbox", { name: "Link" }).inputValue();
  await complete(page, "Done");
  await expect(page.getByRole("table", { name: "Groups" }).getByRole("cell")).toHaveText(["finance", "controller"]);
  await expectAccessible(page);

  const theirs = await newPage();
  await theirs.goto(link);
  await press(theirs, "Continue");
  await expect(theirs.getByText("you sign in with it as controller")).toBeVisible();
  await act(page, "controller", "Disable");
  await complete(page, "Disable");
  await expect(row(page, "finance@example.com")).toContainText("Disabled");
  expect((await theirs.request.get("/api/v1/me")).status()).toBe(401);

  await visit(page, "Tokens");
  await press(page, "New token");
  await submit(page, "Create", { "What it is for": "Nightly import" });
  const headers = { Authorization: `Bearer ${await page.getByRole("textbox", { name: "Token", exact: true }).inputValue()}` };
  await expectAccessible(page);
  await complete(page, "Done");
  expect(await (await request.get("/api/v1/me", { headers })).json()).toMatchObject({ name: "admin", roles: ["requester"] });
  await expectAccessible(page);
  await act(page, "Nightly import", "Revoke");
  await complete(page, "Revoke");
  await expect(page.getByText("No tokens yet")).toBeVisible();
  expect((await request.get("/api/v1/me", { headers })).status()).toBe(401);

  await visit(page, "Secrets");
  await press(page, "New secret");
  await complete(page, "Store", { Name: "shop", Value: "hush-hush" });
  await expect(row(page, "shop")).toBeVisible();
  await expectAccessible(page);
  await press(page, "New secret");
  await submit(page, "Store", { Name: "shop", Value: "another" });
  await expect(page.getByRole("dialog", { name: "Replace it?" })).toContainText("There is already a secret called shop");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog", { name: "Replace it?" })).toBeHidden();
  await expect(page.getByLabel("Value")).toHaveValue("another");
  await complete(page, "Cancel");

  await visit(page, "Audit log");
  await expect(row(page, "secret.set")).toContainText("shop");
  await expectAccessible(page);
  await page.getByLabel("Action").selectOption("Tokens");
  await page.getByLabel("Until").fill(new Date().toLocaleDateString("sv"));
  await expect(page.getByRole("row")).toHaveText([/Action/, /token\.revoke/, /token\.create/]);
  await row(page, "token.create").getByRole("button").click();
  await expect(page.getByRole("dialog")).toContainText("Nightly import");
  await expectAccessible(page);
  await complete(page, "Close");
  await press(page, "Export");
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("menuitem", { name: "CSV" }).click()]);
  expect(readFileSync(await file.path(), "utf8").match(/,\w+\.[a-z]+,/g)).toEqual([",token.revoke,", ",token.create,"]);
});

/** A service that is its own OAuth provider, consents at once, and takes notices. */
const withProvider = test.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  settings: async ({}, use) => {
    const server = createServer(({ url = "", headers }, response) => {
      const { pathname, searchParams: query } = new URL(url, "http://provider");
      if (pathname === "/authorize")
        response.writeHead(302, { Location: `${query.get("redirect_uri")}?code=c&state=${query.get("state")}` });
      else
        response.writeHead(pathname === "/api" && headers.authorization !== "Bearer granted" ? 401 : 200, {
          "Content-Type": "application/json",
        });
      response.end(JSON.stringify({ access_token: "granted", token_type: "Bearer" }));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const at = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    await use({
      services: {
        http: {
          accounts: { crm: { url: `${at}/api`, oauth: { client_id: "pawl", authorize_url: `${at}/authorize`, token_url: `${at}/token` } } },
        },
      },
      notify: { ops: { webhook: `${at}/notices`, secret: btoa("a secret for signing notices") } },
    });
    server.close().closeAllConnections();
  },
});

withProvider("an account is signed in and tested", async ({ page, pawl }) => {
  await pawl.signIn(page);
  await page.goto("/connections");
  const crm = page.getByRole("group", { name: "Account crm" });
  await expect(crm).toContainText("Needs sign-in");
  await press(crm, "Test");
  await expect(crm.getByRole("status")).toContainText(/connect|sign/i);
  await press(crm, "Sign in");
  await expect(page.getByRole("alert")).toHaveText("http.crm is signed in.");
  await press(crm, "Test");
  await expect(crm.getByRole("status")).toContainText("answered 200");
  await press(page, "Send a test notice");
  await expect(page.getByRole("group", { name: "Channel ops" }).getByRole("status")).toContainText("It works");
  await expectAccessible(page);
  await press(crm, "Sign out");
  await complete(page, "Sign out");
  await expect(crm).toContainText("Needs sign-in");
  await expect(page.getByText("is signed in")).toBeHidden();

  await page.getByRole("region", { name: "shop" }).getByRole("button", { name: "tools" }).click();
  await expect(page.getByRole("dialog")).toContainText("shop.refundWrites");
  await expectAccessible(page);
});

test("a restored database says so until an admin ends the recovery", async ({ page, pawl, newPage }) => {
  await pawl.api("POST /recovery/begin", {});
  const banner = "This database was restored from a backup";
  const developer = await newPage();
  await pawl.signIn(developer, "dev", ["developer"]);
  await developer.goto("/runs");
  await expect(developer.getByText(banner)).toBeVisible();
  await expect(developer.getByRole("button", { name: "It was only moved" })).toHaveCount(0);

  await pawl.signIn(page);
  await page.goto("/runs");
  await expect(page.getByText(banner)).toBeVisible();
  await expectAccessible(page);
  await press(page, "It was only moved");
  await press(page, "Stop asking");
  await expect(page.getByText(banner)).toHaveCount(0);
  expect(await pawl.api("GET /recovery")).toEqual({ open: false, runs: 0, notices: 0 });
});
