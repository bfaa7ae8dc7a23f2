import { hasCode } from "@/api/client";
import { upload } from "@/ui/download";
import { composer, type Unsent } from "./composer";
import { button, fill, h, icon, iconButton, reasonOf } from "./dom";
import { type Actions, newsOf } from "./exchange";
import { follow } from "./follow";
import type { Conversations, Exchange, Line } from "./line";
import { transcript } from "./transcript";

export type Options = Pick<Actions, "runPage" | "trouble"> & {
  line: Line;
  /** Left out where the page has a heading of its own. */
  title?: string;
  greeting?: string;
  /** The conversation to begin with, or "" for a new one. It is the latest by default. */
  conversation?: string;
  unsent?: Unsent;
  onOpen?: (conversation: string) => void;
  onExchange?: (exchange: Exchange) => void;
};

const lost = "The connection is lost. Trying again…";

/** Puts a chat into an element. It uses no framework, since a visitor's page has to be small. */
export function mountChat(
  into: HTMLElement,
  { line, title, greeting, conversation, runPage, trouble, unsent, onOpen, onExchange }: Options,
) {
  let current = "";
  let following = new AbortController();
  let closed = false;

  const alert = h("div", { className: "chat-alert", role: "alert" });
  const news = h("div", { className: "chat-unseen", role: "status" });
  const entries = h("div", {});
  const list = h("nav", { className: "chat-list", ariaLabel: "Conversations" }, entries);
  const toggle = iconButton("list", "Conversations", () => showList(toggle.ariaExpanded !== "true"));
  const remove = iconButton("trash", "Delete the conversation", askToDelete);
  const anew = iconButton("plus", "New conversation", () => open("").then(box.focus));
  const log = transcript({
    runPage,
    trouble,
    file: async (run, file) => (await line.file(current, run, file)).blob(),
    answer: (request, answer) => line.answer(current, request, answer).then(() => log.view.focus()),
  });
  const box = composer(send, unsent);
  const bar = h("div", { className: "chat-bar" }, toggle, title ? h("h1", {}, title) : h("span", {}), anew, remove);
  const view = h("div", { className: "chat" }, bar, alert, list, h("div", { className: "chat-talk" }, log.view, box.view), news);
  fill(into, h("div", { className: "chat-frame" }, view));

  /** Shows why something has failed, and reports whether it has succeeded. */
  async function attempt(action: () => Promise<unknown>) {
    fill(alert);
    try {
      await action();
      return true;
    } catch (error) {
      fill(alert, h("p", {}, reasonOf(error)));
      return false;
    }
  }

  function showList(shown: boolean) {
    toggle.ariaExpanded = String(shown);
    view.classList.toggle("chat-listing", shown);
  }

  function listed({ conversations, next }: Conversations): HTMLElement[] {
    const more = button("Show more", () => attempt(async () => more.replaceWith(...listed(await line.list(next)))));
    const rows = conversations.map(({ id, title, updated_at }) => {
      const when = new Date(updated_at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
      const label = [h("span", {}, title || "Conversation"), h("small", {}, when)];
      return h(
        "button",
        { type: "button", className: "chat-entry", ariaCurrent: String(id === current), onclick: () => open(id) },
        ...label,
      );
    });
    return next ? [...rows, more] : rows;
  }

  async function refreshList() {
    const rows = listed(await line.list());
    fill(entries, ...rows, rows.length === 0 && h("p", {}, "There is no conversation yet."));
  }

  function offerEarlier(id: string, cursor?: string) {
    const load = async () => {
      const { exchanges, next } = await line.read(id, cursor);
      if (id !== current) return;
      for (const exchange of exchanges) log.put(exchange);
      offerEarlier(id, next);
    };
    log.head(cursor && button("Show earlier messages", () => attempt(load)));
  }

  async function open(id: string) {
    if (closed) return;
    following.abort();
    following = new AbortController();
    const { signal } = following;
    current = id;
    remove.hidden = !id;
    showList(false);
    log.clear();
    log.head(!id && h("div", { className: "chat-welcome" }, icon("chat"), h("p", {}, greeting || "How can I help?")));
    onOpen?.(id);
    void attempt(() => Promise.all([refreshList(), id && watch(id, signal)]));
  }

  async function watch(id: string, signal: AbortSignal) {
    const exchange = (exchange: Exchange) => {
      log.put(exchange);
      fill(news, newsOf(exchange));
      onExchange?.(exchange);
    };
    const cut = (cut: boolean) => (cut || alert.textContent === lost) && fill(alert, cut && h("p", {}, lost));
    try {
      const { exchanges, next, revision } = await line.read(id);
      if (signal.aborted) return;
      for (const exchange of exchanges) log.put(exchange);
      offerEarlier(id, next);
      const last = exchanges.at(-1);
      if (last) onExchange?.(last);
      await follow(line, id, revision, { exchange, text: log.write, cut }, signal);
    } catch (error) {
      if (signal.aborted) return;
      if (!hasCode(error, "not-found")) throw error;
      await open("");
    }
  }

  function send(message: string, files: File[]) {
    return attempt(async () => {
      await opening;
      const [to, { signal }] = [current, following];
      const sent = await line.send({ message, conversation: to || undefined, files: await Promise.all(files.map(upload)) });
      log.toEnd();
      if (!to && !signal.aborted) await open(sent.conversation ?? "");
      else refreshList().catch(() => {}); // the message has arrived, and must not be offered again
    });
  }

  function askToDelete() {
    const keep = button("Keep it", () => fill(alert) && remove.focus());
    const erase = () => attempt(() => line.remove(current).then(() => open("").then(box.focus)));
    fill(alert, h("p", {}, "Delete this conversation for good?"), keep, button("Delete", erase, "chat-danger"));
    keep.focus();
  }

  const opening = attempt(async () => open(conversation ?? (await line.list()).conversations[0]?.id ?? ""));
  return {
    focus: box.focus,
    send,
    close() {
      closed = true;
      following.abort();
    },
  };
}
