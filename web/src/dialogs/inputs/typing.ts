import { useState } from "react";
import { isRecord, parseJSON, toJSON } from "@/api";
import { type Slot, same } from "../bench/slot";

/** Returns the value that a text is the JSON of, or undefined. */
export function jsonIn(text: string) {
  try {
    return parseJSON(text);
  } catch {
    return undefined;
  }
}

/** Is jsonIn for a text in whose objects and lists expressions stand as they are picked: bare, or with quotes of their own. */
export function templateIn(text: string) {
  const plain = jsonIn(text);
  if (plain !== undefined || !opensJSON(text)) return plain;
  let quoted = false;
  return jsonIn(
    text.replace(/\{\{.*?\}\}|\\.|"/gs, (token) => {
      if (token === '"') quoted = !quoted;
      if (!token.startsWith("{{")) return token;
      if (!quoted) return toJSON(token);
      return jsonIn(`"${token}"`) === undefined ? toJSON(token).slice(1, -1) : token;
    }),
  );
}

/** Reports whether a text starts as an object or a list does. */
export const opensJSON = (text: string) => /^\s*(\[|\{(?!\{))/.test(text);

/** Returns the number that a text is, and any other text as it is: the server reads it, or says why not. */
export const numberOr = (text: string) => (/^\s*-?\d/.test(text) ? (jsonIn(text) ?? text) : text);

/** Writes a value that may be of any type. A text that would be read as something else gets quotes. */
export function showAny(value: unknown) {
  if (typeof value === "string") return templateIn(value) === undefined ? value : toJSON(value);
  return value == null ? "" : toJSON(value, isRecord(value) && toJSON(value).length > 60 ? 2 : undefined);
}

/** Ties an input's text to a value that is read from it. The text stays as typed while it stands for that value. */
export function useTyping(slot: Slot, read: (text: string) => unknown, shown = slot.text) {
  const [typed, setTyped] = useState<string>();
  return {
    value: typed !== undefined && same(read(typed) ?? "", slot.value ?? "") ? typed : shown,
    onChange: ({ currentTarget }: { currentTarget: { value: string } }) => {
      setTyped(currentTarget.value);
      slot.set(read(currentTarget.value));
    },
  };
}

/** Makes an instant of a day: its start, with this browser's offset on that day. */
export function withTime(date: string) {
  if (!/^\d{4}-\d\d-\d\d$/.test(date)) return date;
  const minutes = -new Date(`${date}T00:00`).getTimezoneOffset();
  return `${date}T00:00:00${minutes < 0 ? "-" : "+"}${new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16)}`;
}
