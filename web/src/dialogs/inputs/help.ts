import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, parseJSON, type Schema, toJSON } from "@/api";
import { useBench } from "../bench/bench";
import { useSample } from "../bench/sample";
import { type Slot, same } from "../bench/slot";

export type Option = Schema<"ExpressionOption">;

type Question = { before?: string; after?: string; value?: unknown; readable?: boolean };

/** Returns a function that asks the server about an input. Only the server knows what can be read there, and its values. */
export function useAsk(slot: Slot, typing = false) {
  const { workflow, path, text } = useBench();
  const item = useSample().data?.item;
  // A slot's path has the part's name as it was.
  const latest = { source: text.source, edits: text.edits.filter((edit) => edit.op !== "rename" || !same(edit.path, path)) };
  // What is typed changes nothing that can be read there, and the server answers sooner about a text that it has seen.
  const [held, hold] = useState<typeof latest>();
  if (typing !== (held !== undefined)) hold(typing ? latest : undefined);
  return {
    /** The answers change with this, and with the question. Starting with "samples", it is read again when they change. */
    key: ["samples", "typing", workflow, slot.path, item !== undefined],
    ask: (question: Question, signal: AbortSignal) =>
      api("POST /preview/complete", { body: { ...(held ?? latest), workflow, item, path: [...slot.path], ...question } }, signal),
  };
}

/** Holds the server's last answer about an input, with the question that it is for. */
export function useHelp(slot: Slot, question: Question, enabled: boolean) {
  const { key, ask } = useAsk(slot, question.before !== undefined);
  const now = toJSON(question);
  const [settled] = useDebouncedValue(now, 40);
  return useQuery({
    queryKey: [...key, settled],
    queryFn: async ({ signal }) => {
      const asked = parseJSON(settled) as Question;
      return { ...(await ask(asked, signal)), asked };
    },
    enabled: enabled && settled === now,
    placeholderData: keepPreviousData,
    gcTime: 0,
    retry: false,
  });
}

/** Reports whether a text ends within braces. */
export const inBraces = (text: string) => text.lastIndexOf("{{") > text.lastIndexOf("}}");

/** Returns the options of an answer that still fit, since more may have been typed while it was under way. */
export function stillFitting(options: Option[], asked: string, before: string) {
  if (asked === before) return options;
  return options.flatMap((option) => {
    const stem = asked.slice(0, asked.length - (option.replaces ?? "").length);
    const word = before.slice(stem.length);
    const fits = before.startsWith(stem) && /^[\p{L}\d_]*$/u.test(word) && option.name.toLowerCase().includes(word.toLowerCase());
    return fits ? { ...option, replaces: word } : [];
  });
}
