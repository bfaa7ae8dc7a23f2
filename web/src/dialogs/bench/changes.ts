import { isRecord, type Schema } from "@/api";
import { get, type Path, same } from "./slot";

export type Op = Schema<"EditOp">;

/** Maps that others may add to while a dialog is open. Even the first entry is written by itself. */
const shared = ["fields", "params", "accounts", "toolsets", "flows"];

/** Returns the edits that turn one value into another, each as small as it can be. */
export function changes(before: unknown, after: unknown, path: Path = []): Op[] {
  if (same(before, after)) return [];
  const key = path.at(-1);
  // A for_each's item has uses, which have to follow its name.
  if (key === "as" && ["steps", "tasks"].includes(String(path.at(-3))))
    return [{ op: "rename", path: [...path], to: String(after ?? "item") }];
  const within = (keys: Path) => keys.flatMap((each) => changes(get(before, each), get(after, each), [...path, each]));
  const open = shared.includes(String(key)) && (path.length === 1 || (path.length === 3 && path[0] === "flows"));
  const [from, to] = [open ? (before ?? {}) : before, after];
  if (isRecord(from) && isRecord(to)) return within([...new Set([...Object.keys(to), ...Object.keys(from)])]);
  if (Array.isArray(from) && Array.isArray(to) && from.length === to.length) {
    const differing = [...from.keys()].filter((index) => !same(from[index], to[index]));
    if (differing.length === 1) return within(differing);
  }
  return [assign(path, after)];
}

const assign = (path: Path, value: unknown): Op =>
  value === undefined ? { op: "unset", path: [...path] } : { op: "set", path: [...path], value };
