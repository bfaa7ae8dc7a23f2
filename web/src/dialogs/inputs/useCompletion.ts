import { type KeyboardEvent, useId, useState } from "react";
import type { Slot } from "../bench/slot";
import { inBraces, type Option, stillFitting, useHelp } from "./help";

/** Returns how much of what follows the cursor a key types over, since an option may have closed a bracket already. */
function overtyped(key: string, before: string, after: string) {
  if (!inBraces(before)) return 0;
  const count = (character: string) => (before.slice(before.lastIndexOf("{{")) + after.split("}}")[0]).split(character).length - 1;
  if (key === ")" && after.startsWith(")") && count("(") === count(")")) return 1;
  return key === "}" && count("{") === 2 ? (/^ ?\}/.exec(after)?.[0].length ?? 0) : 0;
}

/** Holds the list of suggestions of a text input, and its live value. `write` sets the text on either side of the cursor. */
export function useCompletion(slot: Slot, text: string, write: (before: string, after: string) => void, enabled: boolean) {
  const id = useId();
  const [cursor, setCursor] = useState<number>(); // undefined without the focus
  // The list is for the place where one has typed, so it closes as the cursor moves away.
  const [list, setList] = useState<{ at: number; active: number }>();
  const [before, after] = [text.slice(0, cursor ?? 0), text.slice(cursor ?? 0)];
  const within = enabled && inBraces(before);
  const live = enabled && text.includes("{{");
  const { data, error } = useHelp(slot, { value: slot.value, ...(within && { before, after }) }, live);
  const answer = within && data?.asked.before !== undefined ? data : undefined;
  const options = answer && list && list.at === cursor ? stillFitting(answer.options, answer.asked.before ?? "", before) : [];
  const active = Math.min(list?.active ?? 0, options.length - 1);
  const unfinished = options.length > 0 && data?.preview?.problem !== undefined;
  const open = (at: number) => {
    setCursor(at);
    setList({ at, active: 0 });
  };

  function pick({ replaces = "", insert, closing = "" }: Option) {
    const rest = answer?.rest && after.startsWith(answer.rest) ? answer.rest : "";
    setList(undefined);
    write(before.slice(0, before.length - replaces.length) + insert, closing + after.slice(rest.length));
  }

  /** Reports whether the key was the list's. */
  function press({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent) {
    const option = options[active];
    const over = enabled && cursor !== undefined ? overtyped(key, before, after) : 0;
    if (key === " " && ctrlKey && within) open(before.length);
    else if (over > 0) write((over > 1 ? before.trimEnd() : before) + after.slice(0, over), after.slice(over));
    else if (!option || !list || ctrlKey || metaKey || shiftKey || altKey) return false;
    else if (key === "ArrowDown") setList({ ...list, active: (active + 1) % options.length });
    else if (key === "ArrowUp") setList({ ...list, active: (active + options.length - 1) % options.length });
    else if (key === "Enter" || key === "Tab") pick(option);
    else if (key === "Escape") setList(undefined);
    else return false;
    return true;
  }

  return {
    open,
    moveTo: setCursor,
    press,
    suggestions: { id, options, active, call: answer?.call, onPick: pick },
    value: live
      ? { preview: unfinished ? undefined : data?.preview, error, spoken: cursor !== undefined && options.length === 0 }
      : undefined,
    aria: enabled && {
      "aria-autocomplete": "list" as const,
      "aria-haspopup": "listbox" as const,
      ...(options.length > 0 && { "aria-controls": id, "aria-activedescendant": `${id}-${active}` }),
    },
  };
}
