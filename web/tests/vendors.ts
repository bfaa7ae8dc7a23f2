import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";

type Request = { path: string; query: URLSearchParams; bearer?: string; basic?: string; body: string };

/** A body that is text is a page, and any other is JSON. */
type Reply = [status: number, body: unknown];

type Send = (message: object) => void;

/** Accepts a WebSocket, which only sends. */
function accept(key: unknown, socket: Duplex): Send {
  const proof = createHash("sha1").update(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`).digest("base64");
  socket.on("error", () => {}).resume();
  socket.write(`HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${proof}\r\n\r\n`);
  return (message) => {
    const data = Buffer.from(JSON.stringify(message));
    const length = data.length < 126 ? [data.length] : [126, data.length >> 8, data.length & 255];
    socket.write(Buffer.concat([Buffer.from([0x81, ...length]), data]));
  };
}

/** Serves on loopback for as long as this process lasts, and returns the address. */
export async function serve(answer: (request: Request) => Reply, onSocket?: (send: Send) => void) {
  const server = createServer(async (incoming, response) => {
    const { pathname: path, searchParams: query } = new URL(incoming.url ?? "", "http://vendor");
    const [scheme, credential = ""] = incoming.headers.authorization?.split(" ") ?? [];
    const [bearer, basic] = [scheme === "Bearer" ? credential : undefined, scheme === "Basic" ? atob(credential) : undefined];
    const [status, body] = answer({ path, query, bearer, basic, body: await text(incoming) });
    const page = typeof body === "string";
    response.writeHead(status, { "Content-Type": page ? "text/html" : "application/json" }).end(page ? body : JSON.stringify(body));
  });
  if (onSocket) server.on("upgrade", ({ headers }, socket) => onSocket(accept(headers["sec-websocket-key"], socket)));
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Stands in for Google's sign-in, one spreadsheet and a mailbox. It answers only to a token for which someone has consented. */
export async function startGoogle(redirect: string) {
  const client = { id: "pawl.apps.example", secret: "GOCSPX-made-up" };
  const state = { rows: [["Order", "Customer", "Wished for"]], givesRefreshToken: true, inbox: [] as string[], sent: [] as string[] };
  const [consents, tokens] = [new Map<string, URLSearchParams>(), new Map<string, string>()];

  function authorize(query: URLSearchParams): Reply {
    if (query.get("client_id") !== client.id) return [401, "invalid_client"];
    if (query.get("redirect_uri") !== redirect) return [400, "redirect_uri_mismatch"];
    const code = randomUUID();
    consents.set(code, query);
    const back = `${redirect}?state=${query.get("state")}`;
    return [200, `<a href="${back}&code=${code}">Allow</a> <a href="${back}&error=access_denied">Deny</a>`];
  }
  function exchange(form: URLSearchParams, basic = `${form.get("client_id")}:${form.get("client_secret")}`): Reply {
    if (basic !== `${client.id}:${client.secret}`) return [401, { error: "invalid_client", error_description: "Unauthorized" }];
    const [code, verifier] = [form.get("code") ?? "", form.get("code_verifier") ?? ""];
    const asked = consents.get(code);
    consents.delete(code);
    if (asked?.get("code_challenge") !== createHash("sha256").update(verifier).digest("base64url"))
      return [400, { error: "invalid_grant" }];
    const access_token = randomUUID();
    tokens.set(access_token, asked.get("scope") ?? "");
    const refresh_token = state.givesRefreshToken && asked.get("access_type") === "offline" ? randomUUID() : undefined;
    return [200, { access_token, refresh_token, token_type: "Bearer", expires_in: 3599 }];
  }
  function spreadsheet() {
    const rowData = state.rows.map((row) => ({
      values: row.map((cell) => ({ effectiveValue: { stringValue: cell }, formattedValue: cell })),
    }));
    const sheet = { properties: { sheetId: 0, title: "Open", sheetType: "GRID" }, data: [{ rowData }] };
    return { properties: { title: "Orders", timeZone: "Europe/Berlin" }, sheets: [sheet] };
  }
  /** A mail's id is its place in the inbox, and the history's position is the number of mails. */
  function mailbox(path: string, query: URLSearchParams, body: string) {
    const [emailAddress, historyId] = ["orders@example.com", String(state.inbox.length)];
    const mails = state.inbox.map((mail, index) => ({
      id: `m${index}`,
      threadId: `t${index}`,
      labelIds: ["INBOX"],
      internalDate: String(Date.now()),
      raw: Buffer.from(mail).toString("base64url"),
    }));
    if (path === "messages/send") return { id: `s${state.sent.push(body)}`, threadId: "t0" };
    const history = mails.slice(Number(query.get("startHistoryId"))).map((message) => ({ messagesAdded: [{ message }] }));
    const lists: Record<string, object> = {
      profile: { emailAddress, historyId },
      labels: { labels: [{ id: "INBOX", name: "INBOX" }] },
      "settings/sendAs": { sendAs: [{ sendAsEmail: emailAddress, isDefault: true }] },
      history: { history, historyId },
      messages: { messages: mails.toReversed() },
    };
    return lists[path] ?? mails.find(({ id }) => path === `messages/${id}`);
  }
  const url = await serve(({ path, query, bearer = "", basic, body }) => {
    if (path === "/authorize") return authorize(query);
    if (path === "/token") return exchange(new URLSearchParams(body), basic);
    const inMailbox = path.split("/gmail/v1/users/me/")[1];
    if (!tokens.get(bearer)?.includes(inMailbox ? "/auth/gmail.modify" : "/auth/spreadsheets"))
      return [401, { error: { code: 401, message: "Request had invalid authentication credentials." } }];
    const found = inMailbox && mailbox(inMailbox, query, body);
    if (found) return [200, found];
    if (path === "/drive/v3/about") return [200, { user: { emailAddress: "orders@example.com" } }];
    if (path === "/drive/v3/files") return [200, { files: [{ id: "1Orders", name: "Orders", webViewLink: `${url}/d/1Orders` }] }];
    if (path === "/v4/spreadsheets/1Orders") return [200, spreadsheet()];
    return [404, { error: { code: 404, message: "Requested entity was not found." } }];
  });
  return Object.assign(state, { url, client });
}

/** Stands in for a Slack workspace with two channels and one direct chat. As Slack does, it refuses with a 200. */
export async function startSlack() {
  const state = {
    token: "xoxb-made-up",
    appToken: "xapp-made-up",
    posted: [] as { channel: string; text: string }[],
    updated: [] as string[],
    /** The values of the latest buttons, by their labels. */
    buttons: {} as Record<string, string>,
    /** Sends an envelope, once Pawl has connected in Socket Mode. */
    send: undefined as Send | undefined,
  };
  const channels = ["general", "orders"].map((name, index) => ({ id: `C012345678${index}`, name, is_member: true, created: 1700000000 }));

  function answer({ path, bearer, body }: Request): Record<string, unknown> {
    if (path === "/apps.connections.open")
      return bearer === state.appToken ? { url: url.replace("http", "ws") } : { error: "invalid_auth" };
    if (bearer !== state.token) return { error: bearer ? "invalid_auth" : "not_authed" };
    if (path === "/auth.test") return { team: "Acme", user: "pawl" };
    if (path === "/conversations.list") return { channels };
    if (path !== "/chat.postMessage" && path !== "/chat.update") return { error: "unknown_method" };
    const { channel, text, ts, blocks = [] } = JSON.parse(body);
    if (!channels.some(({ id, name }) => [id, `#${name}`, "D0123456789"].includes(channel))) return { error: "channel_not_found" };
    if (path === "/chat.update") {
      state.updated.push(text);
      return { channel, ts };
    }
    for (const { elements = [] } of blocks) for (const { text, value } of elements) state.buttons[text.text] = value;
    return { channel, ts: `1700000000.00000${state.posted.push({ channel, text })}` };
  }
  const url = await serve(
    (request) => {
      const reply = answer(request);
      return [200, { ok: !reply.error, ...reply }];
    },
    (send) => {
      send({ type: "hello" });
      state.send = send;
    },
  );
  return Object.assign(state, { url });
}
