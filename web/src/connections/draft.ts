import { isRecord, parseJSON, toJSON } from "@/api";
import { jsonIn, numberOr } from "@/dialogs/inputs/typing";
import { holdsCredential } from "@/kept";
import { textOf } from "@/ui";
import type { Field } from "./connection";

export type Settings = Record<string, unknown>;

export type Pair = { name: string; value: string };

/** What an input holds. Null drops a stored credential. */
export type Typed = string | string[] | Pair[] | null;

/** One field of a connection, or of one of its accounts. Its key is its path with dots, as the server names it. */
export type Place = { key: string; path: string[]; field: Field; account?: string; saved: unknown };

const recordOf = (value: unknown): Settings => (isRecord(value) ? value : {});

export const accountsIn = (settings: Settings) => Object.keys(recordOf(settings.accounts));

export function placesOf(fields: Field[], saved: Settings, account?: string): Place[] {
  return fields.map((field) => {
    const path = [...(account === undefined ? [] : ["accounts", account]), ...field.name.split(".")];
    return { key: path.join("."), path, field, account, saved: path.reduce<unknown>((value, key) => recordOf(value)[key], saved) };
  });
}

/** Returns what an input holds at first. Of a credential there is only a reference, which is not shown. */
export function typedAtFirst({ field: { type, secret }, saved }: Place): Typed {
  if (type === "list") return [saved ?? []].flat().map(String);
  if (type === "map") return Object.entries(recordOf(saved)).map(([name, value]) => ({ name, value: secret ? "" : textOf(value) }));
  return secret ? "" : textOf(saved);
}

/** Returns the setting that an input stands for, or undefined for none. What is not of its type goes as text, and the server says so. */
function settingOf({ field: { type, secret }, saved }: Place, typed: Typed): unknown {
  if (typed === null) return null;
  if (type === "map") return mapOf(typed as Pair[], secret ? recordOf(saved) : {});
  if (typeof typed !== "string") return typed.length > 0 ? typed : undefined;
  const text = type === "document" && typed.trim() ? typed : typed.trim();
  if (!text) return secret ? saved : undefined;
  return type === "number" ? numberOr(text) : type === "object" ? (jsonIn(text) ?? text) : text;
}

function mapOf(pairs: Pair[], credentials: Settings) {
  const dropped = Object.keys(credentials).map((name) => [name, null]);
  const given = pairs.filter(({ name, value }) => (name + value).trim());
  const entries = [...dropped, ...given.map(({ name, value }) => [name.trim(), value.trim() || (credentials[name.trim()] ?? "")])];
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Returns what may be kept in the browser. What no field is known for may be a credential too. */
export const withoutCredentials = (typed: Record<string, Typed>, places: Place[]) =>
  Object.fromEntries(
    Object.entries(typed).filter(
      ([key, value]) => places.some((place) => place.key === key && !place.field.secret) && !holdsCredential(toJSON(value)),
    ),
  );

export const isChanged = (place: Place, typed: Typed | undefined) =>
  typed !== undefined && toJSON(settingOf(place, typed)) !== toJSON(place.saved);

function withSetting(settings: Settings, [key = "", ...rest]: string[], value: unknown): Settings {
  if (rest.length > 0 && value === undefined && !isRecord(settings[key])) return settings;
  return { ...settings, [key]: rest.length > 0 ? withSetting(recordOf(settings[key]), rest, value) : value };
}

/** Lays what was typed over the saved settings, so that those which no field shows stay as they are. */
export function settingsOf(saved: Settings, accounts: string[], places: Place[], typed: Record<string, Typed>): Settings {
  const kept = Object.fromEntries(accounts.map((name) => [name, recordOf(saved.accounts)[name] ?? {}]));
  let settings: Settings = { ...saved, accounts: accounts.length > 0 ? kept : undefined };
  for (const place of places) {
    const held = typed[place.key];
    if (held !== undefined) settings = withSetting(settings, place.path, settingOf(place, held));
  }
  return parseJSON(toJSON(settings)) as Settings; // without what is undefined
}
