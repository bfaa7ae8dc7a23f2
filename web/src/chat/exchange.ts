import { labelOf } from "@/ui/format";
import { attachmentView } from "./attachment";
import { type Child, fill, h, icon } from "./dom";
import type { Answer, Aside, Exchange } from "./line";
import { markdown } from "./markdown";
import { prompt, textOf } from "./prompt";

export type Actions = {
  answer(request: string, answer: Answer): Promise<unknown>;
  file(run: string, file: string): Promise<Blob>;
  /** The address of a run's page, for those who may open one. */
  runPage?: (run: string) => string;
  /** Says why a run has failed or waits to try again, for those same people. */
  trouble?: (run: string) => Promise<string | undefined>;
};

/** The prompts of an exchange by request. They outlast its changes, with what has been typed into them. */
type Prompts = Map<string, HTMLElement>;

const bubble = (...children: Child[]) => h("div", { className: "chat-bubble" }, ...children);

export const fileChip = (name: string, action?: Child) =>
  h("span", { className: "chat-file" }, icon("attach"), h("span", {}, name), action);

const messageView = (message: string, files: { name: string }[] = []) =>
  h("div", { className: "chat-own" }, message && h("p", {}, message), ...files.map(({ name }) => fileChip(name)));

const dots = () => h("div", { className: "chat-dots", role: "img", ariaLabel: "Working" }, h("i", {}), h("i", {}), h("i", {}));

/** Returns a message with all that has come of it, and the place for the reply while that is written. */
export function exchangeView(exchange: Exchange, actions: Actions, prompts: Prompts = new Map()) {
  const { run, message, files, status, asides = [], reply, sources, notice, attachments = [] } = exchange;
  const working = status === "running" || (status === "waiting" && !notice && !asides.some(({ open }) => open));
  const answered = Boolean(reply) || attachments.length > 0;
  const draft = bubble(dots());
  const cited = sources && h("ul", { className: "chat-sources", ariaLabel: "Sources" }, ...sources.map((source) => h("li", {}, source)));
  const trouble = h("p", { className: "chat-trouble", role: "status" });
  if (status === "failed" || status === "waiting") void actions.trouble?.(run).then((text) => fill(trouble, text));
  const view = h(
    "div",
    { className: "chat-exchange" },
    messageView(message, files),
    ...asides.map((aside) => asideView(aside, actions, prompts)),
    working && draft,
    answered &&
      bubble(reply && markdown(reply), ...attachments.map((file) => attachmentView(file, () => actions.file(run, file.id))), cited),
    (notice || (status === "succeeded" && !answered)) && h("p", { className: "chat-notice" }, notice ?? "Done."),
    actions.trouble && trouble,
    actions.runPage && h("a", { className: "chat-run", href: actions.runPage(run), target: "_blank" }, "Inspect the run"),
  );
  return { view, draft, prompts };
}

const outcomes: Partial<Record<Answer["decision"], string>> = { approve: "Confirmed", deny: "Declined", expire: "No answer came in time" };

function asideView(aside: Aside, { answer: send }: Actions, prompts: Prompts) {
  const { text, request, kind, open, decision, answer, form } = aside;
  const values = Object.entries((!(open && form) && aside.arguments) || {}).flatMap(([name, value]) => [
    h("dt", {}, labelOf(name)),
    h("dd", {}, textOf(value)),
  ]);
  const asks = request && open && kind !== "doubt";
  if (asks && !prompts.has(request))
    prompts.set(
      request,
      prompt(aside, (answer) => send(request, answer)),
    );
  return h(
    "div",
    { className: "chat-exchange" },
    bubble(
      // What a person agrees to is shown letter for letter.
      !kind || kind === "question" ? markdown(text) : h("p", { className: "chat-plain" }, text),
      values.length > 0 && h("dl", {}, ...values),
      asks && prompts.get(request),
    ),
    request &&
      !open &&
      (decision === "reply"
        ? messageView(answer ?? "")
        : h("p", { className: "chat-outcome" }, (decision && outcomes[decision]) ?? "This is no longer open")),
  );
}

/** What a screen reader is told when an exchange changes. */
export const newsOf = ({ reply, notice, asides, attachments }: Exchange) =>
  reply ?? notice ?? attachments?.map(({ name }) => name).join(", ") ?? asides?.findLast(({ request, open }) => open || !request)?.text;
