import { Problem } from "@/api/client";
import { toJSON } from "@/api/json";
import { capital, labelOf } from "@/ui/format";
import { button, fill, h, reasonOf } from "./dom";
import type { Answer, Aside } from "./line";

type Field = NonNullable<Aside["form"]>[number];

export const textOf = (value: unknown) => (typeof value === "string" ? value : value == null ? "" : toJSON(value));

/** Returns the inputs and buttons that answer a request. A refusal shows beside them, and leaves what was typed. */
export function prompt({ kind, form = [], arguments: values }: Aside, deliver: (answer: Answer) => Promise<unknown>) {
  const reply =
    kind === "question" && h("input", { required: true, ariaLabel: "Your answer", placeholder: "Your answer", autocomplete: "off" });
  const fields = form.map((field) => fieldView(field, textOf(values?.[field.name])));
  const [no, yes] = kind === "approval" ? ["Deny", "Approve"] : ["Decline", reply ? "Answer" : "Confirm"];
  const refusal = h("p", { className: "chat-danger", role: "alert" });
  const controls = h(
    "fieldset",
    {},
    reply,
    ...fields.map(({ view }) => view),
    refusal,
    button(no, () => send({ decision: "deny" })),
    button(yes, undefined, "chat-primary"),
  );
  function send(answer: Answer) {
    controls.disabled = true;
    fill(refusal);
    deliver(answer).catch((error) => {
      controls.disabled = false;
      const marked = fields.filter(({ mark }) => mark(error instanceof Problem ? error.fields : {}));
      marked[0]?.input.focus();
      if (marked.length === 0) fill(refusal, reasonOf(error).replace(/^.* stays open: /, ""));
    });
  }
  function onsubmit(event: Event) {
    event.preventDefault();
    const changes = fields.flatMap(({ changes }) => changes());
    if (reply) send({ decision: "reply", text: reply.value });
    else send({ decision: "approve", arguments: changes.length > 0 ? Object.fromEntries(changes) : undefined });
  }
  return h("form", { className: "chat-prompt", onsubmit }, controls);
}

/** Only what was changed is sent, as it was typed. The server reads and checks it. */
function fieldView(field: Field, value: string) {
  const input = inputOf(field, value);
  Object.assign(input, { value, required: !field.optional });
  const before = input.value;
  const label = labelOf(field.name) + (field.optional ? " (optional)" : "");
  const mistake = h("span", { className: "chat-danger" });
  return {
    input,
    view: h("label", {}, label, field.description && h("small", {}, field.description), input, mistake),
    mark(mistakes: Record<string, string>) {
      const words = new Map(Object.entries(mistakes)).get(field.name);
      fill(mistake, words && capital(words));
      input.ariaInvalid = String(Boolean(words));
      return words;
    },
    changes: () => (input.value === before ? [] : [[field.name, input.value] as const]),
  };
}

function inputOf({ type, options }: Field, value: string) {
  const choices =
    type === "boolean" ? [new Option("Yes", "true"), new Option("No", "false")] : options?.map((name) => new Option(name, name));
  if (choices) return h("select", {}, new Option("Choose…", ""), ...choices);
  if (type === "json" || value.includes("\n") || value.length > 40) return h("textarea", { rows: 4 });
  // The browser's own inputs would round a long number, and drop a date's time.
  if (type === "date" && value.length <= "YYYY-MM-DD".length) return h("input", { type: "date" });
  return h("input", {
    autocomplete: "off",
    inputMode: type === "number" ? "decimal" : "text",
    placeholder: type === "date" ? "YYYY-MM-DD" : "",
  });
}
