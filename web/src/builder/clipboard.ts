import { isRecord, parseJSON, toJSON } from "@/api";
import { type Canvas, type Card, isTask, type Path, pathOf } from "@/canvas/graph";
import { freeName } from "@/dialogs/bench/fields";
import { entriesOf, itemsOf, same, valueAt } from "@/dialogs/bench/slot";
import type { Op } from "@/draft";
import { serviceOf } from "@/search/entries";
import { type Edits, isStep } from "./edits";

/** `wording` is the YAML, if that has comments. */
type Copy = { value: unknown; wording?: string };

/** Steps or tasks of one container, with what they use and where their paths lead. */
type Clip = {
  pawl: "steps" | "tasks";
  /** The workflow and the container that they come from. Only there does an id mean the same step. */
  home: string;
  steps: Record<string, Copy>;
  fields: Record<string, Copy & { holds: string }>;
  /** Toolsets, flows and accounts. */
  parts: (Copy & { holder: string; name: string })[];
  paths: { from: string; path: Path; to: string }[];
};

const homeOf = (workflow: string, within = "") => toJSON([workflow, within]);

const holdsOf = ({ field }: Canvas["fields"][number]) => toJSON([field?.type, field?.collect ?? false]);

const holds = (card: Card, id: string) => id === card.id || id.startsWith(`${card.id}/`);

/** Returns those of some cards that are copied together: the steps in the container of the first. */
export function copyable(edits: Edits, chosen: Card[]) {
  const all = edits.canvas.plan ? [] : edits.outermost(chosen).filter(isStep);
  return all.filter(({ within }) => within === all[0]?.within);
}

/** Returns the clipboard's text for some cards of a workflow, if any of them can be copied. */
export function copy(edits: Edits, workflow: string, chosen: Card[]) {
  const { canvas, document } = edits;
  const cards = copyable(edits, chosen);
  const [first] = cards;
  if (!first) return undefined;
  const copied = (id: string) => cards.some((card) => holds(card, id));
  const fields = canvas.fields.filter(({ path, read_by = [], filled_by = [] }) => path && [...read_by, ...filled_by].some(copied));
  const copyOf = (part: { path?: unknown[]; wording?: string }) => ({ value: valueAt(document, pathOf(part)), wording: part.wording });
  const clip: Clip = {
    pawl: isTask(first) ? "tasks" : "steps",
    home: homeOf(workflow, first.within),
    steps: Object.fromEntries(cards.map((card) => [card.name, copyOf(card)])),
    fields: Object.fromEntries(fields.map((field) => [field.name, { ...copyOf(field), holds: holdsOf(field) }])),
    parts: partsUsed(edits, cards),
    paths: cards.flatMap(({ id, name, path }) =>
      canvas.ways
        .filter((way) => way.from === id && way.target && way.kind !== "dependency")
        .map((way) => ({ from: name, path: pathOf(way).slice(path.length), to: way.target ?? "" })),
    ),
  };
  return toJSON(clip, 2);
}

/** Returns what some cards use, and what the flows among that use in turn. */
function partsUsed({ canvas, document }: Edits, cards: Card[]) {
  const parts = new Map<string, Clip["parts"][number]>();
  const users = new Set(cards);
  for (const user of users) {
    for (const path of canvas.cards.flatMap(({ id, uses = [] }) => (holds(user, id) ? (uses as string[][]) : []))) {
      const [holder = "", name = ""] = path;
      const flow = canvas.cards.find((card) => same(card.path, path));
      parts.set(toJSON(path), { holder, name, value: valueAt(document, path), wording: flow?.wording });
      if (flow) users.add(flow);
    }
  }
  return [...parts.values()];
}

function read(text: string) {
  try {
    const clip = parseJSON(text);
    if (isRecord(clip) && clip.pawl && [clip.steps, clip.fields].every(isRecord) && [clip.parts, clip.paths].every(Array.isArray))
      return clip as Clip;
  } catch {
    // It is some other text.
  }
  throw new Error("The clipboard holds no steps. Copy some from a canvas first.");
}

/**
 * Returns the edits that add copied steps to a container, the ids that they get, and what the user should know. Paths
 * among them stay among them.
 */
export function paste(edits: Edits, workflow: string, text: string, within?: Card) {
  const clip = read(text);
  const holder = edits.holderOf(within);
  if (edits.canvas.plan) throw new Error("A plan file takes no steps from elsewhere.");
  if (holder.at(-1) !== clip.pawl) {
    throw new Error(clip.pawl === "tasks" ? "Select a task to paste these tasks beside." : "Steps cannot be pasted among tasks.");
  }
  const taken = edits.namesIn(within);
  const names = new Map(clip.home === homeOf(workflow, within?.id) ? taken.map((name) => [name, name]) : []);
  for (const name of Object.keys(clip.steps)) {
    taken.push(freeName(name, taken));
    names.set(name, taken.at(-1) as string);
  }
  const scope = pathOf(edits.card(within?.flow) ?? {});
  const declared = edits.canvas.fields.filter(({ flow }) => flow === within?.flow);
  // A field of the same name serves if it holds the same kind of value.
  const fields = Object.entries(clip.fields)
    .filter(([name, { holds }]) => !declared.some((field) => field.name === name && (!field.path || holdsOf(field) === holds)))
    .map(([name, field]) => ({ ...field, holder: "fields", name, scope }));
  const at = (name: string) => [...holder, names.get(name) as string];
  const { before, after, notes } = bring(edits, [...fields, ...clip.parts], pathOf(within ?? {}));
  const ops = [...before];
  for (const [name, { value, wording }] of Object.entries(clip.steps)) {
    ops.push({ op: "add", path: at(name), value, wording });
    if (clip.pawl !== "tasks") continue;
    const deps = itemsOf(valueAt(value, ["deps"])).flatMap((dep) => names.get(String(dep)) ?? []);
    ops.push(deps.length > 0 ? { op: "set", path: [...at(name), "deps"], value: deps } : { op: "unset", path: [...at(name), "deps"] });
  }
  const open = new Set<string>();
  for (const { from, path, to } of clip.paths) {
    const known = names.get(to) ?? (to === "abort" ? to : ["end", "result"].includes(to) ? edits.exitOf(within) : undefined);
    const way = [...at(from), ...path];
    if (!known) open.add(names.get(from) as string);
    if (known !== to) ops.push(known ? { op: "connect", path: way, to: known } : { op: "disconnect", path: way });
  }
  if (open.size > 0) notes.push(`Paths to steps that were not copied are left open, at ${[...open].join(", ")}.`);
  const ids = Object.keys(clip.steps).map((name) => `${within ? `${within.id}/` : ""}${names.get(name)}`);
  return { ops: [...ops, ...after], ids, notes };
}

/** Returns the edits, before and after those of the steps, that give a workflow the parts which it lacks. `into` is the container. */
function bring({ canvas, document }: Edits, parts: (Clip["parts"][number] & { scope?: Path })[], into: Path) {
  const [aside, adding, after, notes] = [[] as Op[], [] as Op[], [] as Op[], [] as string[]];
  const services = canvas.cards.flatMap(({ tools = [] }) => tools.map(({ name }) => serviceOf(name)));
  for (const { scope = [], holder, name, value, wording } of parts) {
    const path = [...scope, holder, name];
    const theirs = valueAt(document, path);
    if (same(theirs, value) || same(path, into.slice(0, 2))) continue;
    if (holder === "accounts" && (theirs !== undefined || services.includes(name))) {
      notes.push(`The copies used the account ${value} of ${name}. Here they use this workflow's.`);
      continue;
    }
    adding.push({ op: "add", path, value, wording });
    if (theirs === undefined) continue;
    // The one that has the name steps aside for a moment, so that the server's renaming reaches the copies' uses alone.
    const taken = [...entriesOf(valueAt(document, [...scope, holder])).map(([key]) => key), ...parts.map((part) => part.name)];
    const [own, parked] = [freeName(name, taken), freeName(`${name}_kept`, taken)];
    aside.push({ op: "rename", path, to: parked });
    after.push({ op: "rename", path, to: own }, { op: "rename", path: [...scope, holder, parked], to: name });
    notes.push(`This workflow has another ${name}, so the copies use ${own}.`);
  }
  return { before: [...aside, ...adding], after, notes };
}
