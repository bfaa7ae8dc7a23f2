import "./chat.css";
import { type RefObject, useEffect, useRef } from "react";
import { api, type Schema, send } from "@/api";
import { keep, recall } from "@/kept";
import { retryText } from "@/runs/Retrying";
import { useMe } from "@/session/me";
import { messageOf } from "@/ui";
import type { Line } from "./line";
import { mountChat, type Options } from "./mount";

type Props = Pick<Options, "greeting" | "conversation" | "onOpen" | "onExchange"> & {
  workflow: string;
  /** Gets the chat, through which a message can be sent. */
  handle?: RefObject<ReturnType<typeof mountChat> | null>;
  /** Makes it a chat with the draft, and gives the mocks of each message. */
  mocks?: () => Promise<Schema<"JournalMocks">>;
};

/** An exchange names no cause, since a visitor may read it. */
async function troubleOf(id: string) {
  const run = await api("GET /runs/{id}", { path: { id } }).catch(() => undefined);
  return run?.retry ? retryText(run.retry) : (run?.error && messageOf(run.error.message)) || undefined;
}

/** The signed-in user's conversations with a workflow. It fills its parent. */
export function Chat(props: Props) {
  const { workflow: name } = props;
  const inspects = useMe().holds("developer");
  const place = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;
  useEffect(() => {
    const { greeting, conversation, mocks, handle } = latest.current;
    const test = mocks && true;
    const kept = `chat ${name} ${test}`;
    const line: Line = {
      list: (cursor) => api("GET /workflows/{name}/conversations", { path: { name }, query: { test, cursor } }),
      read: (id, cursor) => api("GET /conversations/{id}", { path: { id }, query: { cursor } }),
      events: (id, after, signal) => send("GET /conversations/{id}/events", { path: { id }, query: { after } }, signal),
      send: async (message) =>
        api("POST /workflows/{name}/chat", { path: { name }, body: { ...message, test, mocks: await latest.current.mocks?.() } }),
      answer: (_, id, body) => api("POST /requests/{id}/answer", { path: { id }, body }),
      file: (_, id, file) => send("GET /runs/{id}/file", { path: { id }, query: { file } }),
      remove: (id) => api("DELETE /conversations/{id}", { path: { id } }),
    };
    const chat = mountChat(place.current as HTMLElement, {
      line,
      greeting,
      conversation,
      unsent: { text: recall<string>(kept), keep: (text) => keep(kept, text || undefined) },
      runPage: inspects ? (run) => `/runs/${run}` : undefined,
      trouble: inspects ? troubleOf : undefined,
      onOpen: (id) => latest.current.onOpen?.(id),
      onExchange: (exchange) => latest.current.onExchange?.(exchange),
    });
    if (handle) handle.current = chat;
    return chat.close;
  }, [name, inspects]);
  return <div ref={place} className="chat-place" />;
}
