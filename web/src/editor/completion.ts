import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { scopeCompletionSource } from "@codemirror/lang-javascript";
import { syntaxTree } from "@codemirror/language";
import type { Schema } from "@/api";

/** Asks the server what may be typed between two texts. */
export type Ask = (question: { before: string; after: string }, signal: AbortSignal) => Promise<Schema<"Typing">>;

const only = (whole: object) => Object.create(null, Object.getOwnPropertyDescriptors(whole));

/** The standard objects that code uses most. */
export const builtIns = scopeCompletionSource(
  only({ Array, Boolean, Date, JSON, Map, Math, Number, Object, Set, String, parseFloat, parseInt, console: only({ log() {} }) }),
);

/** Completes the fields that the code reads, and their keys. */
export async function fieldsFrom(ask: Ask, context: CompletionContext): Promise<CompletionResult | null> {
  const { state, pos, explicit } = context;
  const { from, text } = state.doc.lineAt(pos);
  const before = text.slice(0, pos - from);
  const named = /Comment|Definition/.test(syntaxTree(state).resolveInner(pos, -1).name);
  if (named || (!explicit && !/[\p{L}\d_."']$/u.test(before))) return null;
  const stop = new AbortController();
  context.addEventListener("abort", () => stop.abort(), { onDocChange: true });
  // The dialog says so if the server is out of reach.
  const answer = await ask({ before, after: text.slice(pos - from) }, stop.signal).catch(() => undefined);
  if (!answer?.options.length) return null;
  const word = /[\p{L}\d_]*$/u.exec(before)?.[0] ?? "";
  const options = answer.options.map(
    ({ name, type, sample, help, insert, replaces = "" }): Completion => ({
      label: name,
      detail: sample || type,
      info: help,
      boost: 10,
      // The word may have grown since.
      apply(view, _, start, end) {
        const from = start + word.length - replaces.length;
        const changes = { from, to: end + (answer.rest ?? "").length, insert };
        view.dispatch({ changes, selection: { anchor: from + insert.length }, userEvent: "input.complete" });
      },
    }),
  );
  return { from: pos - word.length, options };
}
