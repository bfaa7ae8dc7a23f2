import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { canvasOf } from "./canvas";
import { dialogsOf, documentOf } from "./dialogs";
import { expect, expectAccessible, test } from "./harness";

test("a poll, an action's pages and an app's trigger are set up in their dialogs, and a new message starts a run", async ({
  page,
  pawl,
}) => {
  const messages = [{ ts: `${Math.floor(Date.now() / 1000)}.000100`, user: "U1", text: "Already here" }];
  const slack = createServer((_, response) =>
    response.setHeader("Content-Type", "application/json").end(JSON.stringify({ ok: true, messages })),
  );
  await once(slack.listen(0, "127.0.0.1").unref(), "listening");
  const host = `127.0.0.1:${(slack.address() as AddressInfo).port}`;
  const url = `http://${host}`;
  await pawl.kill();
  await pawl.start({ services: { team: { app: "slack", url, token: "xoxb-test" } }, network: { allow: [host] } });
  const [c, d] = [canvasOf(page), dialogsOf(page)];
  const sample = d.top.getByRole("tree", { name: "What it gives" });
  await pawl.signIn(page);
  await pawl.save("watch", `steps:\n  list:\n    action: http.get\n    with: {url: "${url}"}\n`);
  await page.goto("/workflows/watch");

  await c.open("list");
  await d.button("Read all pages").click();
  await d.menu("Add a parameter that changes", "url");
  await d.fill({ Items: "{{ result.body.messages }}", "Next url": "{{ result.body.next }}" });
  await d.save();

  await c.open("/trigger");
  await d.top.getByRole("radio", { name: "Poll" }).click();
  await d.tool("http.get", "Choose a tool");
  await d.fill({ url, Items: "{{ result.body.message }}", "Key of an item": "{{ item.ts }}" });
  await d.button("Fetch a sample item").click();
  await expect(d.top.getByRole("alert")).toContainText('did you mean "messages"?');
  await d.fill({ Items: "{{ result.body.messages }}" });
  await d.button("Fetch a sample item").click();
  await expect(sample).toContainText("Already here");
  expect((await sample.boundingBox())?.height).toBeGreaterThan(60);
  await expectAccessible(page);

  await d.top.getByRole("radio", { name: "App" }).click();
  await d.choose("Event", "team.new_message");
  await d.fill({ channel: "C0123456789", "Look every": "1s" });
  await d.button("Fetch a sample item").click();
  await expect(sample).toContainText("channel C0123456789");
  await d.save();
  expect(await documentOf(pawl, "watch")).toEqual({
    trigger: { type: "app", on: "team.new_message", with: { channel: "C0123456789" }, every: "1s" },
    steps: {
      list: { action: "http.get", with: { url }, pages: { items: "{{ result.body.messages }}", next: { url: "{{ result.body.next }}" } } },
    },
  });

  await page.getByRole("tab", { name: "Test" }).click();
  await page.getByRole("button", { name: "Fetch a sample item" }).click();
  await expect(page.getByLabel("Item", { exact: true })).toHaveValue(/Already here/);

  await pawl.api("POST /workflows/watch/publish");
  const status = async () => (await pawl.api<{ triggers: { status: string }[] }>("GET /triggers")).triggers[0]?.status;
  await expect.poll(status).toBe("healthy");
  messages.unshift({ ts: `${Math.floor(Date.now() / 1000)}.000200`, user: "U1", text: "Just in" });
  await expect.poll(async () => (await pawl.api<{ runs: unknown[] }>("GET /runs?status=succeeded")).runs).toHaveLength(1);
  await page.goto("/triggers");
  await expect(page.getByRole("region", { name: "watch" })).toContainText("team.new_message every 1s");
  slack.close();
});
