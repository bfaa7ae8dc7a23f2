import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { createContext, use, useRef, useState } from "react";
import { api, newKey, parseJSON, type Schema, toJSON } from "@/api";
import type { Clash, Side } from "@/draft";
import { useKept } from "@/kept";
import { changes, type Op } from "./changes";
import { partOf } from "./plan";
import { type Path, Slot } from "./slot";

/** What a dialog saves to: the draft, or the dialog from which it was opened. */
export type Host = Text & {
  /** The workflow's. A library agent belongs to none. */
  name?: string;
  edit: (ops: Op[]) => Promise<unknown>;
  /** Ends a Clash that `edit` has thrown. */
  settle?: (clash: Clash, side: Side) => Promise<unknown>;
  /** Why an edit is taking long. */
  trouble?: unknown;
  /** Tells a dialog's kept values from those of the others that were opened from the same one. */
  id?: string;
  /** The names of the dialogs that lie beneath. */
  trail?: string[];
};

type Text = Schema<"Preview">;

export type Subject = {
  path: Path;
  /** The value of a part that is yet to be made. Its path then ends in a stand-in for its name. */
  fresh?: unknown;
  onSaved?: (name: string) => void;
};

/** Holds a dialog's copy of the draft, and what check would say of its part. */
export function useBenchFor(host: Host, { path, fresh, onSaved }: Subject, onClose: () => void) {
  const { source, document, surroundings, id = "" } = host;
  const [base, setBase] = useKept<Text & { done: Op[] }>(`base ${id}`, { source, document, surroundings, done: [] });
  const [copy, setCopy] = useKept(`copy ${id}`, () => {
    let document = host.document;
    if (fresh !== undefined) new Slot(document, document, [], (change) => (document = change(document))).at(...path).set(fresh);
    return document;
  });
  const [atFirst] = useKept(`first copy ${id}`, copy);
  const root = new Slot(copy, base.document, [], (change) => setCopy((document: unknown) => change(document) ?? {}));

  const part = partOf(base.document, path);
  const [firstName] = useKept(`first name ${id}`, fresh === undefined ? String(part.at(-1)) : "");
  const [name, setName] = useKept(`name ${id}`, firstName);
  const newName = name.trim() === firstName ? "" : name.trim();
  const pending = changes(base.document, copy);
  const edits: Op[] = newName ? [...pending, { op: "rename", path: [...path], to: newName }] : pending;
  const checked = useCheck(base, edits, newName ? part.with(-1, newName) : part);

  const [nested, setNested] = useKept<(Text & { subject: Subject; ops: Op[]; id: string }) | undefined>(`nested ${id}`, undefined);
  // A refusal is about the edits as they were then.
  const [refusal, setRefusal] = useState<{ error: unknown; of: string }>();
  const [busy, setBusy] = useState(false);

  async function attempt(work: () => Promise<unknown>) {
    if (busy) return;
    setBusy(true);
    setRefusal(undefined);
    await work().catch((error) => setRefusal({ error, of: toJSON(edits) }));
    setBusy(false);
  }

  /** Has the server make edits to the copy, since it knows what else has to follow them. */
  async function preview(ops: Op[]): Promise<Text> {
    const edits = [...pending, ...ops];
    return edits.length > 0 ? api("POST /preview", { body: { source: base.source, edits } }) : base;
  }

  async function edit(ops: Op[]) {
    const text = await preview(ops);
    setBase({ ...text, done: [...base.done, ...pending, ...ops] });
    setCopy(text.document);
  }

  // A save may outlast its dialog, and must not close the next one.
  const closed = useRef(false);
  function close() {
    if (!closed.current) onClose();
    closed.current = true;
  }
  function finish() {
    if (!closed.current) onSaved?.(name.trim());
    close();
  }

  const { trail = [] } = host;
  const ownName = path.length > 1 ? name || "New" : path.length > 0 ? "Trigger" : "Settings";

  return {
    workflow: host.name,
    root,
    path,
    slot: root.at(...path),
    name,
    setName,
    fresh: fresh !== undefined,
    dirty: base.done.length > 0 || name !== firstName || changes(atFirst, copy).length > 0,
    busy,
    /** The text with the dialog's changes, as the server takes it. */
    text: { source: base.source, edits },
    ...checked,
    failure: refusal?.of === toJSON(edits) ? refusal.error : checked.failure,
    trail,
    nested: nested && {
      subject: nested.subject,
      host: {
        ...nested,
        name: host.name,
        edit: (ops: Op[]) => edit([...nested.ops, ...ops]),
        trail: [...trail, ownName],
      },
      onClose: () => setNested(undefined),
    },
    trouble: busy ? host.trouble : undefined,
    close,
    perform: (...ops: Op[]) => attempt(() => edit(ops)),
    /** Opens the dialog of another part, after edits that go if it is cancelled. What it saves is saved with this one. */
    open: (subject: Subject, ...ops: Op[]) => attempt(async () => setNested({ ...(await preview(ops)), subject, ops, id: newKey() })),
    save: () =>
      attempt(async () => {
        if (name.trim() === "") throw new Error("Give it a name.");
        await host.edit([...base.done, ...edits]);
        finish();
      }),
    settle: (clash: Clash, side: Side) => attempt(async () => host.settle?.(clash, side).then(finish)),
  };
}

const nothing: Schema<"CheckedPart"> = { diagnostics: [], flows: [], flow_forms: {}, loops: false, step: "" };

function useCheck({ source, surroundings }: Text, edits: Op[], part: Path) {
  const now = toJSON({ edits, part });
  const [settled] = useDebouncedValue(now, 250);
  const { data, error } = useQuery({
    queryKey: ["part", source, settled],
    queryFn: ({ signal }) =>
      api("POST /preview/check", { body: { source, ...(parseJSON(settled) as { edits: Op[]; part: unknown[] }) } }, signal),
    enabled: settled === now,
    gcTime: 0,
  });
  // The last answer stands until the next, so that nothing flickers while one types.
  const last = useRef({ data: nothing, source, part });
  if (data && settled === now) last.current = { data, source, part };
  // The text's own surroundings serve until check has seen that text, so that a field just made is there at once.
  const checked = last.current.source === source ? last.current.data.surroundings : undefined;
  const around = checked ?? surroundings;
  return {
    ...last.current.data,
    surroundings: around,
    scopes: scopesAt(around?.scopes ?? [], checked ? last.current.part : part),
    checking: settled !== now || !(data || error),
    failure: error as unknown,
  };
}

/** Returns the scopes that a part reads from, the outermost first. */
function scopesAt(all: Schema<"CheckScope">[], part: Path) {
  const around = all.filter(({ path }) => path.every((key, index) => key === part[index]));
  return around.slice(around.findLastIndex(({ nested }) => !nested));
}

export type Bench = ReturnType<typeof useBenchFor>;

export const BenchContext = createContext<Bench | null>(null);

export const useBench = () => use(BenchContext) as Bench;

/** Returns the problems at a place or within it. */
export function problemsAt({ diagnostics, path }: Bench, slot: Slot) {
  return diagnostics.filter(({ within }) => {
    const place = [...path, ...within];
    return slot.path.every((key, index) => key === place[index]);
  });
}

/** Reports whether check finds an error at a place. */
export const useFaulty = (slot: Slot) => problemsAt(useBench(), slot).some(({ severity }) => severity === "error");
