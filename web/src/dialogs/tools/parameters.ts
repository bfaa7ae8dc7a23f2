import type { Schema } from "@/api";
import { describeShape, type Shape } from "../bench/fields";

export type Parameter = Shape & Omit<Schema<"ToolInput">, "type">;

/** Adds the names that the file has and the schema does not. */
export const withWritten = (parameters: Parameter[], names: string[], shape: Shape = { type: "json" }): Parameter[] => [
  ...parameters,
  ...names.filter((name) => !parameters.some((each) => each.name === name)).map((name) => ({ name, ...shape })),
];

export function describeParameter(parameter: Parameter) {
  if (parameter.entry) return parameter.entry.collect ? "List of rows" : "List of objects";
  if (parameter.within) return "Object";
  if (parameter.type === "json") return parameter.collect ? "List" : "Any value";
  return describeShape(parameter);
}
