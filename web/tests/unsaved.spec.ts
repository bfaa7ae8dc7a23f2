import type { Page } from "@playwright/test";
import { canvasOf } from "./canvas";
import { dialogsOf, documentOf, sourceOf } from "./dialogs";
import { expect, expectAccessible, test } from "./harness";
import { act, complete, loseReply, press, submit, visit } from "./screens";

const source = `description: Reviews.
steps:
  first:
    wait: 1s
    note: The first
    next: review
  review:
    tasks:
      style: {agent: Check the style.}
      facts: {agent: Check the facts.}
`;

const storedIn = (page: Page) => page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }]));

test("a dialog loses nothing to a clash, a rename, a lost reply, a reload or a server that hangs", async ({ page, pawl }) => {
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  const theirs = (...edits: object[]) => pawl.api("POST /workflows/w/edits", { edits });
  const set = (path: string, value: string) => ({ op: "set", path: path.split("."), value });
  const steps = async () => (await documentOf(pawl, "w")).steps;
  const clash = page.getByRole("region", { name: "Lines that clash" });
  await pawl.save("w", source);
  await pawl.signIn(page, "author", ["developer"]);
  await page.goto("/workflows");
  await page.getByRole("link", { name: "w", exact: true }).click();

  await test.step("a cancelled step is not left behind", async () => {
    await c.add("Add a step on the path from first", "Wait");
    await d.cancel();
    await c.saved();
    expect(await sourceOf(pawl, "w")).toBe(source);
  });

  await test.step("a choice has its own button, and covers the clashing lines", async () => {
    await c.open("first");
    await d.fill({ Note: "My note", Name: "My name" });
    await theirs(set("steps.first.note", "Their note"), set("steps.first.wait", "5s"));
    await d.button("Save").dblclick({ delay: 150 });
    await expect(clash).toHaveText(/note: Their note.*note: My note$/);
    await expectAccessible(page);
    expect((await steps()).first.note).toBe("Their note");
    await press(page, "Keep mine");
    await expect(d.top).toBeHidden();
    expect((await steps()).first).toMatchObject({ note: "My note", title: "My name", wait: "5s" });
  });

  await test.step("removing what another has rewritten is a clash", async () => {
    await c.open("review");
    await d.button("Remove style").click();
    await d.fill({ Note: "Shorter" });
    await theirs(set("steps.review.tasks.style.agent", "Check the tone."));
    await d.button("Save").click();
    await expect(clash).toHaveText(/Check the tone.*Removed/);
    await press(page, "Keep theirs");
    await expect(d.top).toBeHidden();
    expect((await steps()).review).toMatchObject({ note: "Shorter", tasks: { style: { agent: "Check the tone." } } });
  });

  await test.step("an open dialog outlasts a reload, Back, a rename and a lost reply", async () => {
    await c.open("review");
    await d.open("Edit facts");
    await d.fill({ Instruction: "Check every fact." });
    await page.reload();
    await expect(d.input("Instruction")).toHaveValue("Check every fact.");
    await d.save();
    await page.goBack();
    await theirs({ op: "rename", path: ["steps", "review"], to: "audit" });
    await page.goForward();
    await expect(c.card("audit")).toBeVisible();
    await loseReply(page, "/api/v1/workflows/w", "PUT");
    await d.save();
    expect((await steps()).audit.tasks.facts.agent).toBe("Check every fact.");
  });

  await test.step("an edit that the server does not answer is not called saved", async () => {
    await page.route("**/api/v1/{workflows/w,workflows/w/edits,preview}", () => {});
    await c.card("first").focus();
    await page.keyboard.press("Delete");
    await page.getByRole("link", { name: "Back to the workflows" }).click();
    await expect(page.getByLabel("Draft", { exact: true })).toHaveText("Not saved");
    await press(page, "Leave");
    await page.unrouteAll();
    await page.getByRole("link", { name: "w", exact: true }).click();
    await expect.poll(async () => Object.keys(await steps())).toEqual(["audit"]);
  });

  await test.step("text that is typed as the session ends is saved after the next sign-in", async () => {
    await c.show("YAML");
    await page.locator(".cm-line", { hasText: "description" }).click();
    await page.keyboard.press("End");
    await page.context().setOffline(true);
    await page.keyboard.insertText(" Twice.");
    await page.context().clearCookies();
    await page.context().setOffline(false);
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
    await pawl.signIn(page, "author", ["developer"]);
    await page.reload();
    await expect.poll(() => sourceOf(pawl, "w")).toContain("Reviews. Twice.");
  });
});

test("forms keep what was typed for the same person, and no credential", async ({ page, pawl }) => {
  await pawl.publish(
    "ask",
    "description: Asks.\nfields: {topic: text}\ntrigger: {form: [topic]}\nsteps: {a: {agent: Ask., input: [topic], ask: true}}",
  );
  pawl.model = () => ({ calls: [["ask_user", { question: "Which one?" }]] });
  await pawl.api("PUT /buckets/notes", { description: "Old" });
  await pawl.signIn(page, "keeper");
  const box = (name: string) => page.getByRole("textbox", { name, exact: true });
  async function outlasts(name: string, text: string, event: () => Promise<unknown> = () => page.reload()) {
    await box(name).fill(text);
    await event();
    await expect(box(name)).toHaveValue(text);
  }

  await page.goto("/start/ask");
  await outlasts("Topic", "Mugs");
  await press(page, "Start");
  await outlasts("Your answer", "The blue one");
  await page.goto("/start/ask");
  await expect(box("Topic")).toHaveValue("");
  await page.goto("/workflows/ask");
  await page.getByRole("tab", { name: "Chat" }).click();
  await outlasts("Message", "Ask less", () => page.reload().then(() => page.getByRole("tab", { name: "Chat" }).click()));

  await page.goto("/buckets/notes");
  await act(page, "notes", "Edit the description");
  await outlasts("Description", "Mine", async () => {
    await page.context().clearCookies();
    await submit(page, "Save");
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
    await pawl.api("PUT /buckets/notes", { description: "Theirs" });
    await pawl.signIn(page, "keeper");
    await page.reload();
  });
  await submit(page, "Save");
  await expect(page.getByRole("alert")).toContainText("has changed since you read it");
  await complete(page, "Cancel");

  await visit(page, "Secrets");
  await press(page, "New secret");
  await box("Value").fill("hush-secret");
  await page.goto("/connections/new");
  await page.getByRole("button", { name: /^Anthropic/ }).click();
  await page.getByRole("dialog").locator("input[type=password]").fill("hush-key");
  await outlasts("Name", "kept-model");
  expect(await storedIn(page)).toContain("kept-model");
  expect(await storedIn(page)).not.toContain("hush");

  await pawl.api("DELETE /users/keeper");
  await pawl.signIn(page, "keeper");
  await page.reload();
  await expect(page.getByRole("button", { name: /^Anthropic/ })).toBeVisible();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await storedIn(page)).not.toMatch(/kept-model|blue one|Ask less/);
});
