import { type Schema, useApi } from "@/api";
import { useBench } from "./bench";
import type { Slot } from "./slot";

/** What a value has to be. A list's `type` and `options` are those of its entries. */
export type Shape = Omit<Schema<"ToolShape">, "type"> & Pick<Schema<"ToolInput">, "lone" | "time"> & { type: string };

export type Field = Shape & Omit<Schema<"CheckName">, "type">;

export const typeLabels: Record<string, string> = {
  text: "Text",
  number: "Number",
  boolean: "Yes or no",
  choice: "Choice",
  date: "Date",
  json: "JSON",
  file: "File",
};

export const describeShape = ({ type, collect }: Shape) => `${typeLabels[type] ?? type}${collect ? " list" : ""}`;

export const useChoices = () => useApi("GET /choices").data;

/** Returns the fields that the dialog's part sees. */
export const useFields = (): Field[] => useBench().scopes.flatMap(({ names }) => names);

/** Returns the expression that a value consists of, if it is one and nothing else. */
export const wholeExpression = (value: unknown) =>
  typeof value === "string" ? /^\{\{((?:(?!\}\}).)*)\}\}$/s.exec(value)?.[1]?.trim() : undefined;

export const hasExpression = (value: unknown) => typeof value === "string" && value.includes("{{");

/** Returns a name that none of some others has. */
export function freeName(stem: string, taken: string[]) {
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}_${count}`;
  return name;
}

/** Returns a function that opens the dialog of a new field, parameter or toolset in a map. */
export function useNewEntry() {
  const { open } = useBench();
  return (map: Slot, fresh: unknown, onSaved?: (name: string) => void) =>
    open({ path: [...map.path, freeName("unnamed", map.keys)], fresh, onSaved });
}

/** Returns a function that makes a field in place. */
export function useNewField() {
  const { root, path, scopes } = useBench();
  const make = useNewEntry();
  return (onSaved: (name: string) => void) => make(root.at(...path.slice(0, scopes[0]?.path.length ?? 0), "fields"), "text", onSaved);
}

/** Returns a free id for a new step, after its kind or its tool. */
export const stepName = (stem: string, taken: string[]) =>
  freeName(stem.replace(/[^\p{L}\p{N}]+/gu, "_"), [...taken, "end", "abort", "result"]);
