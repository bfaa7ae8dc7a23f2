import { api, type Schema } from "@/api";
import { type Op, useDraft, useDraftStore } from "@/draft";
import { useKept } from "@/kept";
import { BenchContext, type Host, type Subject, useBenchFor } from "./bench/bench";
import { freeName } from "./bench/fields";
import { placeOf } from "./bench/plan";
import { entriesOf, type Path, valueAt } from "./bench/slot";
import { FieldDialog } from "./parts/FieldDialog";
import { FlowDialog } from "./parts/FlowDialog";
import { NodeDialog } from "./parts/NodeDialog";
import { SettingsDialog, ToolsetDialog } from "./parts/SettingsDialog";
import { TriggerDialog } from "./parts/TriggerDialog";
import { StepDialog } from "./steps/StepDialog";

/** Edits that make a new part. They are saved with its dialog, and go if that is cancelled. */
export type Staged = { before: string; ops: Op[]; text: Schema<"Preview"> };

export const stage = async (before: string, ops: Op[]): Promise<Staged> => ({
  before,
  ops,
  text: await api("POST /preview", { body: { source: before, edits: ops } }),
});

type Props = { path: Path; staged?: Staged; onSaved?: (name: string) => void; onClose: () => void };

/** Edits the part of the draft at a path: [] for its settings, the trigger, a field, a flow, a step or a task. */
export function EditDialog({ path, staged, onSaved, onClose }: Props) {
  const draft = useDraftAsHost(staged);
  const [place] = useKept("place", () => placeOf(draft.document, path));
  return <PartDialog host={draft} subject={{ path: place, onSaved }} onClose={onClose} />;
}

/** Adds a field. `scope` is [] for the workflow, or ["flows", NAME]. */
export function NewFieldDialog({ scope, onClose }: { scope: Path; onClose: () => void }) {
  const draft = useDraftAsHost();
  const fields = [...scope, "fields"];
  const taken = entriesOf(valueAt(draft.document, fields)).map(([name]) => name);
  const [subject] = useKept("field", () => ({ path: [...fields, freeName("unnamed", taken)], fresh: "text" }));
  return <PartDialog host={draft} subject={subject} onClose={onClose} />;
}

function useDraftAsHost(staged?: Staged): Host {
  const store = useDraftStore();
  const draft = useDraft();
  const [before] = useKept("before", staged?.before ?? draft.source);
  async function edit(own: Op[]) {
    const ops = [...(staged?.ops ?? []), ...own];
    if (ops.length > 0) await store.save({ before, ops });
  }
  return { ...draft, ...staged?.text, edit, settle: store.settle };
}

function PartDialog({ host, subject, onClose }: { host: Host; subject: Subject; onClose: () => void }) {
  const bench = useBenchFor(host, subject, onClose);
  const Dialog = dialogFor(subject.path);
  return (
    <>
      <BenchContext value={bench}>
        <Dialog />
      </BenchContext>
      {bench.nested && <PartDialog {...bench.nested} />}
    </>
  );
}

function dialogFor(path: Path) {
  if (path.length === 0) return SettingsDialog;
  if (typeof path.at(-1) === "number") return NodeDialog;
  switch (path.at(-2)) {
    case undefined:
      return TriggerDialog;
    case "fields":
    case "params":
      return FieldDialog;
    case "flows":
      return FlowDialog;
    case "toolsets":
      return ToolsetDialog;
    default:
      return StepDialog;
  }
}
