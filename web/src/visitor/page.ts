import { callAt, type Parts, sendAt } from "@/api/client";
import chatStyles from "@/chat/chat.css?inline";
import { addStyles } from "@/chat/dom";
import type { Line } from "@/chat/line";
import { mountChat } from "@/chat/mount";
import pageStyles from "./page.css?inline";
import { visitorSecret } from "./secret";

const under = location.pathname;
const framed = parent !== window;
// A frame may have no storage, so the widget's site keeps the secret. A link must not bring one, since its sender would read along.
const secret = (framed && location.hash.slice(1)) || visitorSecret(under);

const parts = (more: Parts): Parts => ({ ...more, under, header: { "Pawl-Visitor": secret } });

const line: Line = {
  list: (cursor) => callAt("GET /conversations", parts({ query: { cursor } })),
  read: (id, cursor) => callAt("GET /conversations/{id}", parts({ path: { id }, query: { cursor } })),
  events: (id, after, signal) => sendAt("GET /conversations/{id}/events", parts({ path: { id }, query: { after } }), signal),
  send: (body) => callAt("POST /messages", parts({ body })),
  answer: (id, request, answer) => callAt("POST /conversations/{id}/answers", parts({ path: { id }, body: { request, ...answer } })),
  file: (id, run, file) => sendAt("GET /conversations/{id}/file", parts({ path: { id }, query: { run, file } })),
  remove: (id) => callAt("DELETE /conversations/{id}", parts({ path: { id } })),
};

/** The widget is told only that something has happened. */
const tell = (word: "close" | "news") => framed && parent.postMessage(word, "*");

addStyles(document, chatStyles + pageStyles);
document.body.classList.toggle("framed", framed);
const main = document.querySelector("main") as HTMLElement;
const chat = mountChat(main, { line, title: document.title, greeting: main.dataset.description, onExchange: () => tell("news") });

// On a phone, the keyboard would cover what there is to read.
const focus = () => matchMedia("(pointer: fine)").matches && chat.focus();
if (!framed) focus();
addEventListener("message", ({ source }) => source === parent && focus());
addEventListener("keydown", ({ key }) => key === "Escape" && tell("close"));
