import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Frame, Page } from "@playwright/test";
import { violations } from "./axe";
import { test as base, expect, expectUsable, phone, turns } from "./harness";
import { press, say } from "./screens";

/** The port of a shop's site. Its own styles and its strict policy must not harm the widget. */
const test = base.extend<{ port: number }>({
  port: async ({ pawl }, use) => {
    const html = `<!doctype html><html lang="en"><title>Mugs</title><meta name="viewport" content="width=device-width">
      <style nonce="own">button, iframe, div { display: none }</style><main><h1>Mugs</h1></main>
      <script src="${pawl.url}/chat/shop/widget.js" async></script>`;
    const policy = `default-src 'none'; style-src 'nonce-own'; script-src ${pawl.url}; frame-src ${pawl.url}`;
    const server = createServer((_, response) =>
      response.writeHead(200, { "Content-Type": "text/html", "Content-Security-Policy": policy }).end(html),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use((server.address() as AddressInfo).port);
    server.close().closeAllConnections();
  },
});

const shop = (origin: string) => `
description: Ask us about your order.
trigger: {type: chat, public: true, origins: ["${origin}"]}
steps:
  answer: {agent: "Help with the {{ message }}.", knowledge: [handbook], tools: [shop.refund], ask: true}
`;

async function frameOf(page: Page) {
  await expect(page.frameLocator("iframe").getByRole("log")).toBeVisible();
  return page.frames()[1] as Frame;
}

test("a visitor on a phone asks a shop's widget for a refund, and hears of its approval after a restart", async ({
  pawl,
  port,
  browser,
  newPage,
}) => {
  const site = `http://localhost:${port}`; // to a browser, another site than 127.0.0.1
  await pawl.api("PUT /knowledge/handbook", {});
  await pawl.api("POST /knowledge/handbook/documents?document=returns.md", "# Broken mugs\n\nWe refund a broken mug within 30 days.");
  await pawl.publish("shop", shop(site));
  const page = await newPage(phone);
  const sizes: number[] = [];
  page.on("response", (response) => response.url().endsWith(".js") && sizes.push(Number(response.headers()["content-length"])));
  await page.goto(site);
  await expect(page.getByRole("button", { name: "Chat" })).toBeVisible();
  expect(await violations(page)).toEqual([]);
  await press(page, "Chat");
  let chat = await frameOf(page);
  const [widget = 0, inner = 0] = sizes;
  console.log(`the widget is sent as ${widget} bytes, and its chat as ${inner}`);
  expect(sizes).toHaveLength(2);
  expect(widget + inner).toBeLessThan(30_000);

  pawl.model = () => ({ text: "Yes, within 30 days (returns.md, Broken mugs)." });
  await say(chat, "Do you refund a broken mug?");
  await expect(chat.getByRole("list", { name: "Sources" })).toContainText("returns.md");
  pawl.model = turns(
    { calls: [["ask_user", { question: "What is the order's number?" }]] },
    { calls: [["shop_refund", { order: "A-1001", amount: 5 }]] },
    { text: "Your money is on its way." },
  );
  await say(chat, "Then refund mine.");
  await chat.getByRole("textbox", { name: "Your answer" }).fill("A-1001");
  await expectUsable(page, chat);
  await press(chat, "Answer");
  await expect(chat.getByRole("log")).toContainText("waiting for approval");
  await expect(chat.getByRole("log").getByRole("button")).toHaveCount(0);

  await page.reload();
  chat = await frameOf(page);
  await expect(chat.getByRole("log")).toContainText("waiting for approval");
  await pawl.kill();
  await expect(chat.getByText("The connection is lost")).toBeVisible();
  await press(page, "Close the chat");
  await pawl.start();
  const { requests } = await pawl.api<{ requests: { id: string }[] }>("GET /requests");
  await pawl.api(`POST /requests/${requests[0]?.id}/answer`, { decision: "approve" });
  await press(page, "Chat: there is news");
  await expect(chat.getByRole("log")).toContainText("Your money is on its way.");
  await expect(chat.getByText("The connection is lost")).toBeHidden();

  const other = await newPage(phone);
  await other.goto(site);
  await press(other, "Chat");
  await press(await frameOf(other), "Conversations");
  await expect(other.frameLocator("iframe").getByText("There is no conversation yet.")).toBeVisible();

  const unlisted = await browser.newPage();
  await unlisted.goto(`http://127.0.0.1:${port}`);
  const refusal = unlisted.waitForEvent("requestfailed");
  await press(unlisted, "Chat");
  expect((await refusal).failure()?.errorText).toBe("net::ERR_BLOCKED_BY_RESPONSE");
  await unlisted.close();
});

const booking = `
fields:
  guests: {type: number, description: Children count too}
  room: {type: choice, options: [garden, hall], default: hall}
  wish: {type: text, optional: true}
trigger: {type: chat, public: true}
steps:
  sure: {confirm: "Book {{ message }}?", form: [guests, room, wish], on_confirm: answer}
  answer: {agent: "Confirm {{ guests }} in {{ room }}."}
`;

test("a visitor of the public page mends a confirmation's form", async ({ pawl, newPage }) => {
  await pawl.publish("booking", booking);
  pawl.model = ({ text }) => ({ text: text.includes("garden") && text.includes("1200") ? "It is booked." : text });
  const page = await newPage(phone);
  await page.goto("/chat/booking");
  await say(page, "*Friday*");
  await expect(page.getByRole("log")).toContainText("Book *Friday*?");
  await expect(page.getByLabel("Room")).toHaveValue("hall");
  await page.getByLabel("Room").selectOption("garden");
  await page.getByLabel("Guests").fill("1.200");
  await press(page, "Confirm");
  await expect(page.getByLabel("Guests")).toHaveAccessibleName(/write 1200 or 1.20/);
  await expectUsable(page);
  await page.getByLabel("Guests").fill("1200");
  await press(page, "Confirm");
  await expect(page.getByRole("log")).toContainText("It is booked.");
  await expect(page.getByRole("definition")).toHaveText(["1200", "garden"]);
});
