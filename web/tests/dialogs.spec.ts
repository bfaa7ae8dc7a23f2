import { readdirSync } from "node:fs";
import { extname, join } from "node:path";

import { parse } from "yaml";
import { example, root } from "./build";
import { canvasOf } from "./canvas";
import { dialogsOf, documentOf, inspect, sourceOf } from "./dialogs";
import { expect, test } from "./harness";
import { silentHost } from "./pawl";
import { press } from "./screens";

/** The lines that only one of two texts has. */
function changedLines(before: string, after: string) {
  const only = (text: string, other: string) => text.split("\n").filter((line) => !other.split("\n").includes(line));
  return { gone: only(before, after), added: only(after, before) };
}

const countParts = (holder: Record<string, object>): number =>
  ["fields", "steps", "tasks", "flows"]
    .flatMap((key) => Object.values(holder[key] ?? {}))
    .reduce((sum, part) => sum + 1 + countParts(part), 0);

const mail = { address: "help@example.com", password: "unused", smtp: `smtp://${await silentHost()}`, accounts: { help: {}, sales: {} } };
test.use({ settings: { services: { mail } } });
test.beforeEach(({ page, pawl }) => pawl.signIn(page));

test("each part of the examples can be opened, and saving one of each kind changes no byte @long", async ({ page, pawl }) => {
  const kinds = new Set<string>();
  const save = page.locator(".dialog-foot button", { hasText: "Save" });
  for (const file of readdirSync(join(root, "examples")).filter((name) => /^[\w-]+\.(yaml|json)$/.test(name))) {
    const [name, source] = [file.replace(/\.\w+$/, ""), example(file)];
    await pawl.save(name, source);
    await page.goto(`/workflows/${name}`);
    const openers = page.locator(".card-names, button.builder-name").or(page.getByRole("button", { name: "Settings" }));
    const document = parse(source);
    await expect(openers, "each part, the trigger and the settings").toHaveCount((document.nodes?.length ?? countParts(document)) + 2);
    for (const opener of await openers.elementHandles()) {
      // A card says its kind, and a field its type, after its name.
      const said = await opener.evaluate(
        (node: Element) => node.ariaLabel ?? (node.lastElementChild ?? node.nextElementSibling)?.textContent,
      );
      const kind = `${said} in ${extname(file)}`;
      if (kinds.has(kind)) continue;
      kinds.add(kind);
      await opener.dispatchEvent("click");
      await save.waitFor();
      for (const tile of await page.locator('.dialog [role=tab][aria-selected="false"]').elementHandles())
        await tile.dispatchEvent("click");
      await save.dispatchEvent("click");
      await save.waitFor({ state: "detached" });
    }
    expect(await sourceOf(pawl, name)).toBe(source);
  }
  expect([...kinds]).toEqual(expect.arrayContaining(["Agent in .json", "Flow in .yaml", "Choice · replace in .yaml", "Settings in .yaml"]));
});

test("an agent gets its instruction, its tools and their terms", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  const source = example("incident.yaml");
  await pawl.save("incident", source);
  await pawl.api("PUT /knowledge/policies", {});
  await pawl.api("PUT /buckets/lessons", {});
  await pawl.api("POST /skills", { files: { "SKILL.md": btoa("---\nname: tone\ndescription: How we write.\n---\nBe brief.") } });
  await pawl.api("PUT /agents/writer", "description: Writes mail.\nagent: Write well.\ntools: [mail.send]");
  await page.goto("/workflows/incident");
  await c.open("triage");

  await test.step("the instruction is improved, and that is undone", async () => {
    await d.fill({ Name: "Triage", Note: "Ask finance about the tone.", Instruction: "" });
    await expect(d.top.getByText("Without an instruction")).toBeVisible();
    await expect(d.button("Improve with AI")).toBeDisabled();
    await d.fill({ Instruction: "answer them" });
    pawl.model = () => ({ status: 400, text: "The model is resting" });
    await d.button("Improve with AI").click();
    await expect(d.top.getByRole("alert")).toContainText("The model is resting");
    pawl.model = ({ text }) => ({ text: text.includes("answer them") ? "Answer the customer kindly." : "What?" });
    await d.button("Improve with AI").click();
    await expect(d.input("Instruction")).toHaveValue("Answer the customer kindly.");
    await d.button("Undo").click();
    await expect(d.input("Instruction")).toHaveValue("answer them");
  });

  await test.step("a fixed value cannot be empty, and approval goes off only after a second question", async () => {
    await d.tool("shop.refund");
    const refund = d.top.getByRole("group", { name: "shop.refund" });
    await refund.getByRole("radiogroup", { name: "Who decides order" }).getByText("Fixed value").click();
    await expect(d.problems).toContainText("has no value");
    await d.menu("Insert a field into Fixed order", "payload");
    await d.menu("Add a limit", "amount");
    await d.fill({ "Limits for amount: value": "19.90" });
    await d.flip("Approval", refund);
    await d.answer("Run without approval?", "Cancel");
    await expect(refund.getByRole("switch")).toBeChecked();
    await d.flip("Approval", refund);
    await d.answer("Run without approval?", "Turn approval off");
    await expect(refund.getByText("Without approval")).toBeVisible();
    await expect(d.problems).toContainText("without approval");
    await inspect(page);
    await d.button("Terms of shop.refund").click();
  });

  await test.step("a service has its account, and a tool its approvers", async () => {
    await d.button("Add a tool").click();
    await inspect(page);
    await page.getByLabel("Search tools").fill("mail.send");
    await expect(page.getByRole("option", { name: "mail.send", exact: true })).toHaveAttribute("aria-selected", "true");
    await page.keyboard.press("Enter");
    const listed = page.waitForResponse(/\/tools\?accounts=mail\.sales&/);
    await d.choose("Account for mail", "sales");
    expect((await listed).ok(), "its tools are those of that account").toBe(true);
    await d.button("Who approves, and when").click();
    await d.enter("Approvers", "finance");
    await d.enter("Escalate to", "managers");
    await d.pick("Also show them", "payload");
    await d.flip("Permit allowances");
    await d.fill({ "Approvals needed": "2", "Deny after": "3d", "Remind after": "1d", "Escalate after": "2d", "Call limit": "3" });
    await d.flip("Asking back");
    await expect(d.problems).toContainText("webhook");
    await d.enter("Who answers", "support");
  });

  await test.step("a library agent has only its accounts, and the step's own tools come back", async () => {
    await d.choose("Agent", "writer");
    await expect(d.input("Call limit")).toBeHidden();
    await expect(d.top.getByRole("group", { name: "Accounts" }).getByLabel("Account for mail")).toHaveValue("sales");
    await d.choose("Agent", "");
  });

  await d.tile("Input");
  await d.pick("Fields that it reads", "payload");
  await d.pick("Knowledge", "policies");
  await d.pick("Skills", "tone");
  await d.menu("Add a bucket", "lessons");
  await page.getByLabel("Key in lessons", { exact: true }).fill("C-1");
  await d.flip("Write");
  await inspect(page);
  await d.tile("Output");
  await d.open("New field");
  await d.fill({ Name: "sent" });
  await d.choose("Type", "boolean");
  await d.save();
  await d.choose("Next step", "report");
  await d.fill({ "Label of the path": "Judged" });
  await d.button("Errors, time limit and approval").click();
  await d.flip("Approval to start");
  await d.choose("If it is denied", "end");
  await inspect(page);
  expect(await sourceOf(pawl, "incident")).toBe(source);
  await d.save();

  const saved = await sourceOf(pawl, "incident");
  expect(saved).toContain("at_most: 19.90");
  expect(changedLines(source, saved).gone.join("\n")).not.toContain("#");
  expect(parse(saved)).toMatchObject({ fields: { sent: "boolean" }, accounts: { mail: "sales" } });
  expect(parse(saved).steps.triage).toEqual({
    title: "Triage",
    note: "Ask finance about the tone.",
    agent: "answer them",
    input: ["payload"],
    output: ["severity", "summary", "sent"],
    tools: [
      { tool: "shop.refund", fixed: { order: "{{ payload }}" }, limits: { amount: { at_most: 19.9 } }, approval: false },
      {
        tool: "mail.send",
        approval: {
          by: ["finance"],
          allowances: true,
          quorum: 2,
          timeout: "3d",
          remind: "1d",
          escalate: { to: ["managers"], after: "2d" },
          show: ["payload"],
        },
      },
    ],
    max_calls: 3,
    ask: { to: ["support"] },
    knowledge: ["policies"],
    skills: ["tone"],
    buckets: { lessons: { read: true, write: true, key: "C-1" } },
    approval: true,
    on_deny: "end",
    next: "report",
    label: "Judged",
  });
});

test("a condition, the trigger and the settings change only their own lines", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  const source = example("writer.yaml");
  await pawl.save("writer", source);
  await page.goto("/workflows/writer");

  await c.open("decide");
  await expect(d.input("Rule 1: comparison").getByRole("option")).toHaveText(["is", "is not", "is one of", "is empty"]);
  await d.choose("Rule 1: comparison", "is_not");
  await d.choose("Rule 1: value", "good");
  await d.save();
  expect(changedLines(source, await sourceOf(pawl, "writer")).added).toEqual(["      - {is_not: good, next: write}"]);
  await c.open("decide");
  await d.button("Add a rule").click();
  await d.choose("Rule 2: comparison", "is_empty");
  await d.top.getByRole("group", { name: "Rule 2" }).getByLabel("Go to").selectOption("abort");
  await d.button("Move Rule 2 up").click();
  await d.choose("All others", "");
  await d.fill({ Rounds: "5" });
  await inspect(page);
  await d.save();
  expect(changedLines(source, await sourceOf(pawl, "writer"))).toEqual({
    gone: ["      - {is: revise, next: write}", "    otherwise: present", "    rounds: 3"],
    added: ["      - {is_empty: true, next: abort}", "      - {is_not: good, next: write}", "    rounds: 5"],
  });

  const triggers: [type: string, fill: () => Promise<unknown>, keys: object][] = [
    [
      "Email",
      () => d.fill({ Folder: "Ideas" }).then(() => d.choose("Account", "help")),
      { type: "email", account: "help", folder: "Ideas" },
    ],
    [
      "Webhook",
      async () => {
        await d.choose("Sender", "header");
        await d.fill({ Header: "X-Token", Secret: "hook", "Key of an event": "{{ payload.id }}" });
      },
      { type: "webhook", verify: { header: "X-Token" }, secret: "hook", key: "{{ payload.id }}" },
    ],
    [
      "Schedule",
      async () => {
        await d.mode("By the calendar");
        await d.menu("Common times", "Weekdays at 9:00");
        await d.fill({ "Time zone": "Europe/Berlin" });
        await d.input("Time zone").blur();
        await d.choose("If times were missed", "skip");
        await d.choose("If the last run is still going", "allow");
      },
      { type: "schedule", cron: "0 9 * * 1-5", timezone: "Europe/Berlin", missed: "skip", overlap: "allow" },
    ],
    [
      "Public form",
      () => d.fill({ "Only when": "{{ len(topic) > 3 }}", Responsibility: "Machines" }),
      { type: "form", when: "{{ len(topic) > 3 }}", responsibility: "Machines" },
    ],
  ];
  for (const [type, fill, keys] of triggers) {
    await c.open("/trigger");
    await d.top.getByRole("radio", { name: type }).click();
    await fill();
    if (type === "Schedule") await inspect(page); // the one with inputs of its own
    await d.save();
    expect((await documentOf(pawl, "writer")).trigger).toEqual({ form: ["topic"], ...keys });
  }

  await press(page, "Settings");
  await d.fill({ Description: "Mine", Prompt: "Be brief.", Tokens: "9000", "Cost in US dollars": "0.50", "Working time": "5m" });
  await d.open("Add a toolset");
  await d.fill({ Name: "looking" });
  await d.tool("shop.get_order");
  await d.save();
  await inspect(page);

  await test.step("what someone else changed meanwhile is kept, or replaced knowingly", async () => {
    const edits = [
      { op: "set", path: ["description"], value: "Theirs" },
      { op: "set", path: ["steps", "write", "note"], value: "Theirs too" },
    ];
    await pawl.api("POST /workflows/writer/edits", { edits });
    await d.button("Save").click();
    await expect(d.top.getByRole("alert")).toContainText("description: Theirs");
    await d.button("Keep mine").click();
    await expect(d.top).toBeHidden();
  });
  expect(await documentOf(pawl, "writer")).toMatchObject({
    description: "Mine",
    prompt: "Be brief.",
    budget: { tokens: 9000, cost: 0.5, time: "5m" },
    toolsets: { looking: ["shop.get_order"] },
    steps: { write: { note: "Theirs too" } },
  });
});

test("a plan's task is edited, and an argument is built key by key", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  await pawl.save("plan", example("plan.json"));
  await page.goto("/workflows/plan");
  await c.open("plan/lamp");
  await d.fill({ ID: "light", Instruction: "Look up the {lamp}." });
  await d.pick("Waits for", "mug");
  await page.keyboard.press("Control+Enter");
  await expect(c.card("plan/light")).toBeVisible();
  expect(JSON.parse(await sourceOf(pawl, "plan")).nodes).toMatchObject([
    { id: "mug" },
    { id: "light", task: "Look up the {lamp}.", deps: ["mug"] },
    { id: "refunds" },
    { deps: ["mug", "light", "refunds"] },
  ]);

  await pawl.save("list", JSON.stringify(JSON.parse(example("plan.json")).nodes));
  await page.goto("/workflows/list");
  await c.open("plan/mug");
  await expect(d.top.getByText("Looks up an order")).toBeVisible();
  await expect(d.input("Account for shop"), "a bare list has no place for one").toBeHidden();

  await pawl.save("call", "steps:\n  call:\n    action: http.request\n");
  await page.goto("/workflows/call");
  await c.open("call");
  await d.button("Keys of headers").click();
  await d.button("Add a key").click();
  await d.input("Add a key: its name").fill("X-Count");
  await page.keyboard.press("Enter");
  await d.fill({ "headers.X-Count": "7", body: '{"id": 9007199254740993}' });
  await inspect(page);
  await d.button("Who approves, and when").click();
  await d.fill({ Approvers: "finance" });
  await page.keyboard.press("Control+Enter");
  await expect(d.top).toBeHidden();
  expect(await sourceOf(pawl, "call")).toContain("9007199254740993");
  expect((await documentOf(pawl, "call")).steps.call).toMatchObject({ with: { headers: { "X-Count": 7 } }, approval: { by: ["finance"] } });
});
