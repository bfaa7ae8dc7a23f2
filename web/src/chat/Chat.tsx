import "./chat.css";
import { useEffect, useRef } from "react";
import { api, type Schema, send } from "@/api";
import { keep, recall } from "@/kept";
import { useMe } from "@/session/me";
import type { Line } from "./line";
import { mountChat, type Options } from "./mount";

type Props = Pick<Options, "greeting" | "conversation" | "onOpen" | "onExchange"> & {
  workflow: string;
  /** Makes it a chat with the draft, and gives the mocks of each message. */
  mocks?: () => Promise<Schema<"JournalMocks">>;
};

/** The signed-in user's conversations with a workflow. It fills its parent. */
export function Chat(props: Props) {
  const { workflow: name } = props;
  const inspects = useMe().holds("developer");
  const place = useRef<HTMLDivElement>(null);
  const latest = useRef(props);
  latest.current = props;
  useEffect(() => {
    const { greeting, conversation, mocks } = latest.current;
    const test = mocks && true;
    const kept = `chat ${name} ${test}`;
    const line: Line = {
      list: (cursor) => api("GET /workflows/{name}/conversations", { path: { name }, query: { test, cursor } }),
      read: (id, cursor) => api("GET /conversations/{id}", { path: { id }, query: { cursor } }),
      events: (id, after, signal) => send("GET /conversations/{id}/events", { path: { id }, query: { after } }, signal),
      send: async (message) =>
        api("POST /workflows/{name}/chat", { path: { name }, body: { ...message, test, mocks: await latest.current.mocks?.() } }),
      answer: (_, id, body) => api("POST /requests/{id}/answer", { path: { id }, body }),
      remove: (id) => api("DELETE /conversations/{id}", { path: { id } }),
    };
    return mountChat(place.current as HTMLElement, {
      line,
      greeting,
      conversation,
      unsent: { text: recall<string>(kept), keep: (text) => keep(kept, text || undefined) },
      runPage: inspects ? (run) => `/runs/${run}` : undefined,
      onOpen: (id) => latest.current.onOpen?.(id),
      onExchange: (exchange) => latest.current.onExchange?.(exchange),
    }).close;
  }, [name, inspects]);
  return <div ref={place} className="chat-place" />;
}
