import { EventEmitter, once } from "node:events";
import { expect, expectAccessible, type ModelReply, type ModelRequest, test } from "./harness";
import { press } from "./screens";

/** Plays the design agent, and the step after it that sums up. */
const designer = (script: (turn: number) => ModelReply | Promise<ModelReply>) => (request: ModelRequest) =>
  request.tools.some((tool) => tool.endsWith("set_agent"))
    ? script(request.turn)
    : ({ calls: [["finish", { fields: { description: "Handles returns.", prompt: "Be fair." } }]] } satisfies ModelReply);

test("a workflow is designed from a skill, and refined in its chat", async ({ page, pawl }) => {
  const skill = "---\nname: returns\ndescription: How returns are handled.\n---\nLook the order up first.\n";
  await pawl.api("POST /skills", { files: { "SKILL.md": btoa(skill) } });
  const source = async () => (await pawl.api<{ source: string }>("GET /workflows/returns")).source;
  const reader = new EventEmitter();
  const [watched, read] = [once(reader, "watched"), once(reader, "read")];
  async function* slowly() {
    await watched;
    yield "I added **one step**.";
    await read;
    yield " <img src=x>";
  }
  pawl.model = designer((turn) => {
    const step = { id: "settle", title: "Settle the return", instruction: "Refund what is due.", tools: ["shop.get_order", "shop.refund"] };
    if (turn === 0) return { text: "First the step.", calls: [["draft_set_agent", step]] };
    return { text: slowly() };
  });

  await pawl.signIn(page, "developer", ["developer"]);
  await page.goto("/skills/returns");
  await page.getByRole("link", { name: "Design a workflow from it" }).click();
  await page.getByLabel("What should it do?").fill("Settle returns, and refund what is due.");
  await press(page, "Design it");
  const chat = page.getByRole("region", { name: "Design chat" });
  const card = (title: string) => page.locator(".react-flow__node").filter({ hasText: title });
  await expect(card("Settle the return")).toBeVisible();
  await expect(chat).toContainText("First the step.");
  reader.emit("watched");
  await expect(chat.locator(".markdown p"), "its words show as they come").toHaveText(["First the step.", "I added one step."]);
  await expect(chat.getByRole("status")).toHaveText("Working on the draft…");
  reader.emit("read");
  await expect(chat.getByRole("status")).toBeHidden();
  await expect(chat).toContainText("I added one step. <img src=x>");
  await chat.getByText("Its edits").click();
  await expect(chat.getByRole("insertion").filter({ hasText: "Refund what is due." })).toBeVisible();
  await expectAccessible(page);

  const calls: ModelReply["calls"] = [
    ["draft_set_agent", { id: "thank", title: "Say thanks", instruction: "Thank the customer.", after: "settle" }],
    ["draft_bind_tool", { step: "settle", tool: "shop.refund", approval: false, reason: "Refunds are small." }],
  ];
  pawl.model = designer((turn) => (turn === 0 ? { calls } : { text: "Done, but for the approval." }));
  await chat.getByRole("textbox").fill("Thank them too, and pay without asking.");
  await page.keyboard.press("Enter");
  await expect(card("Say thanks")).toBeVisible();
  const second = chat.getByRole("article", { name: "Message 2" });
  await expect(second).toContainText("Done, but for the approval.");
  await expect(second.getByRole("group", { name: "Proposal" })).toContainText("shop.refund");
  expect(await source()).not.toContain("approval: false");
  await expectAccessible(page);
  await press(second, "Accept");
  await expect(card("Settle the return")).toContainText(/without approval/i);
  await expect(chat.getByRole("article", { name: "Message 3" })).toContainText(/Proposal 2-1 is decided.*See its run/);
  await press(second, "Undo these edits");
  await expect(card("Say thanks")).toBeHidden();
  await expect(second).toContainText("does not take back an accepted proposal");
  expect(await source()).toContain("approval: false");

  await expect(chat.getByRole("article", { name: "Message 4" })).toContainText(/Turn 2 is undone.*See its run/);

  pawl.model = () => ({ status: 401, text: "The key is wrong." });
  await chat.getByRole("textbox").fill("Is it complete?");
  await press(chat, "Send");
  await expect(chat.getByRole("alert")).toContainText("key");
  await expectAccessible(page);
  pawl.model = () => new Promise(() => {});
  await press(chat, "Try again");
  await press(chat, "Stop the agent");
  await expect(chat.getByRole("article", { name: "Message 6" })).toContainText("Stopped");
});
