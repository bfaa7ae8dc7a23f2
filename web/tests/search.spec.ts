import { canvasOf } from "./canvas";
import { dialogsOf, documentOf, sourceOf } from "./dialogs";
import { expect, expectAccessible, test } from "./harness";
import { press, submit } from "./screens";
import { startSlack } from "./vendors";

test.use({ viewport: { width: 1440, height: 960 }, permissions: ["clipboard-read", "clipboard-write"] });

test("one search adds steps, tools and triggers, and connects what they lack", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  const document = () => expect.poll(() => documentOf(pawl, "found"));
  const slack = await startSlack();
  await pawl.signIn(page, "root", ["admin"]);

  await test.step("an example says what it lacks", async () => {
    await page.goto("/new-workflow");
    await page.getByLabel("Search the examples").fill("spreadsheet");
    const sales = page.getByRole("button", { name: /^sales/ });
    await expect(sales).toContainText("An SQL database (missing)");
    await expect(page.getByRole("button", { name: /^refund/ })).toBeHidden();
    await expectAccessible(page);
    await sales.click();
    await expectAccessible(page);
    await press(page, "Connect: An SQL database");
    await expect(d.top.getByRole("textbox", { name: "Name", exact: true })).toHaveValue("sql");
  });

  await test.step("a problem opens what mends it", async () => {
    await pawl.save("found", "name: found\n");
    await page.goto("/workflows/found");
    await page.getByRole("tab", { name: "Problems" }).click();
    await page.getByRole("button", { name: /no description/ }).click();
    await d.fill({ Description: "Finds." });
    await d.save();
    await page.getByRole("button", { name: /no steps/ }).click();
    await expect(page.getByRole("option", { name: "Connect Slack" })).toBeAttached();
    await expectAccessible(page);
  });

  await test.step("everyday words find the right thing first", async () => {
    for (const [words, first] of Object.entries({
      if: "Condition",
      loop: "For each",
      delay: "Wait",
      javascript: "Code",
      "send an e-mail": "mail.send",
      "read csv": "data.read",
      "write spreadsheet": "data.write",
      "api get": "http.get",
      postgres: "Connect SQL database",
      mcp: "Connect MCP server",
      cron: "Schedule trigger",
      "new row in sheets trigger": "google-sheets.new_row",
    })) {
      await c.search.fill(words);
      await expect.soft(page.getByRole("option", { selected: true }), words).toHaveAccessibleName(first);
    }
    await c.search.press("Escape");
  });

  await test.step("the keyboard adds a tool of an app that is connected on the way, and a trigger", async () => {
    await page.keyboard.press("n");
    await expect(d.top).toHaveAccessibleName("New step after Trigger");
    await page.keyboard.type("slack send");
    await expect(page.getByRole("option", { selected: true })).toContainText("Not connected");
    await expectAccessible(page);
    await page.keyboard.press("Enter");
    await press(page, "More settings");
    await submit(page, "Connect", { Name: "team", "Bot token": slack.token, Address: slack.url });
    await expect(d.input("ID")).toHaveValue("send");
    await expect(d.button("Choose channel")).toBeVisible();
    await d.save();
    await document().toMatchObject({ steps: { send: { action: "team.send" } } });

    await c.add("New step", "Schedule trigger");
    await d.save();
    await c.add("New step", "data.write");
    await d.save();
    await document().toMatchObject({ trigger: { type: "schedule" }, steps: { send: { next: "write" } } });
  });

  await test.step("pasted steps bring what they use, and join nothing that merely has the same name", async () => {
    const money = [{ tool: "shop.refund", limits: { amount: { at_most: 50 } } }, "flow.look"];
    const look = { description: "Looks.", steps: { nap: { wait: "0s" } }, result: "seen" };
    const steps = {
      help: { agent: "Help.", tools: ["money"], next: "last" },
      route: { condition: "", rules: [{ when: "{{ true }}", next: "last" }] },
      last: { wait: "1s" },
    };
    await pawl.save("from", JSON.stringify({ toolsets: { money }, flows: { look }, steps }));
    const own = "toolsets:\n  money: [shop.get_order]  # reads\nsteps:\n  last: {agent: Look., tools: [money]}\n";
    await pawl.save("to", own);
    await page.goto("/workflows/from");
    await expect(c.card("help")).toContainText(/shop\.refund.*amount at most 50.*At most 6 tool calls/);
    await c.head("help").click({ modifiers: ["Control"] });
    await c.head("route").click({ modifiers: ["Control"] });
    await page.keyboard.press("Control+c");
    await page.goto("/workflows/to");
    await expect(c.card("last")).toBeVisible();
    await page.keyboard.press("Control+v");
    await expect(page.getByText("so the copies use money_2")).toBeVisible();
    expect(await documentOf(pawl, "to")).toEqual({
      toolsets: { money: ["shop.get_order"], money_2: money },
      flows: { look },
      steps: {
        last: { agent: "Look.", tools: ["money"] },
        help: { agent: "Help.", tools: ["money_2"] },
        route: { condition: "", rules: [{ when: "{{ true }}" }] },
      },
    });
    await expect(page.getByText("No target")).toBeVisible();
    expect(await sourceOf(pawl, "to")).toContain("money: [shop.get_order]  # reads\n");
  });
});
