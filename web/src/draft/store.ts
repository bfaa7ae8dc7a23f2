import { api, hasCode, newKey, refresh, type Schema } from "@/api";
import { Line, silence } from "./line";
import { type Merged, merge, type Side } from "./merge";

export type Op = Schema<"EditOp">;

type Change = { before: string; after: string };

/** Every edit names the text that its author saw, and is merged with whatever has become of that. */
export type Edit = Change | { before: string; ops: Op[] };

/** What is not saved yet: the text of the YAML view, and edits on the canvas. */
export type Unsaved = { typed?: Change; edits: Edit[] };

export type DraftState = Schema<"Outlined"> &
  Unsaved & {
    workflow: Schema<"Workflow">;
    /** Why the typed text was refused. */
    failure?: unknown;
    /** Of edits on the canvas. */
    clashes: Clash[];
    /** Why a save is taking long. It is tried until the server answers. */
    trouble?: unknown;
    /** How many changes are under way, or wait for their turn. */
    saving: number;
    past: Change[];
    future: Change[];
  };

/** Someone else has changed the same lines as an edit. */
export class Clash extends Error {
  constructor(
    readonly edit: Edit,
    readonly saved: Schema<"Workflow">,
    readonly merged: Merged,
  ) {
    super(`${saved.updated_by || "Someone else"} has changed the same lines meanwhile.`);
  }
}

const typingPause = 600;
const longSave = 4000;
const longRead = 60_000;
const undoDepth = 200;

/** What a text that cannot be read leaves out. */
const blank = { document: undefined, canvas: undefined, surroundings: undefined };

async function outlined(workflow: Schema<"Workflow">, signal?: AbortSignal) {
  return { ...blank, ...(await api("POST /outline", { body: { source: workflow.source } }, signal)), workflow };
}

/** A workflow's draft. It makes one change at a time, each against the text that the server then holds. */
export class DraftStore {
  readonly line = new Line((trouble) => this.set({ trouble }));
  private listeners = new Set<() => void>();
  private queue: Promise<unknown> = Promise.resolve();
  private timer?: ReturnType<typeof setTimeout>;
  private polling = false;

  private constructor(
    public state: DraftState,
    private user: string,
  ) {}

  /** Goes on with what an earlier page left `unsaved`. */
  static async open(name: string, user: string, unsaved?: Unsaved) {
    const shown = await outlined(await api("GET /workflows/{name}", { path: { name } }));
    const store = new DraftStore({ ...shown, typed: unsaved?.typed, edits: [], clashes: [], saving: 0, past: [], future: [] }, user);
    if (unsaved?.typed) void store.flush();
    for (const edit of unsaved?.edits ?? []) store.hold(edit).catch(() => {});
    return store;
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** Makes edits to the draft as it is shown, all or none. If they clash, they wait in `clashes`. */
  edit = (ops: Op[]) => this.hold({ before: this.state.workflow.source, ops });

  /** Saves an edit that its caller holds on to, as a dialog does. It throws a Clash. */
  save = (edit: Edit) =>
    this.change(async () => {
      await this.saveTyped();
      this.record(await this.write(edit));
    });

  /** Takes a text as it is typed, and saves it at the next pause. */
  type = (after: string) => {
    this.set({ typed: { before: this.state.typed?.before ?? this.state.workflow.source, after } });
    clearTimeout(this.timer);
    this.timer = setTimeout(this.flush, typingPause);
  };

  flush = () => this.change(() => this.saveTyped());

  /** Saves all that does not clash, and one side of what does. A later change is no part of that choice. Undo brings back the other side. */
  settle = async (clash: Clash, side: Side) => {
    const before = clash.saved.source;
    let { merged } = clash;
    if (clash === this.state.failure) {
      await this.change(async () => {
        const { typed } = this.state;
        if (!typed) return;
        merged = merge(typed.before, typed.after, before);
        this.set({ typed: { before, after: merged[side] }, failure: undefined });
        await this.saveTyped();
      });
    } else if (this.state.clashes.includes(clash)) {
      this.set({ clashes: this.state.clashes.filter((other) => other !== clash) });
      this.release(clash.edit);
      await this.hold({ before, after: merged[side] });
    } else await this.save({ before, after: merged[side] });
    if (side === "theirs") this.record({ before: merged.mine, after: merged.theirs });
  };

  undo = () => this.travel("past", "future");

  redo = () => this.travel("future", "past");

  /** Saves what is typed, then reads and checks the draft again. */
  reload = async () => {
    if (this.state.typed) void this.flush();
    await this.enqueue(async () => this.take(await this.read(AbortSignal.timeout(longRead), true)));
  };

  /** Looks for other people's changes. It waits for no save, and no save waits for it. */
  poll = async () => {
    if (this.polling || this.state.saving > 0) return;
    const was = this.state.workflow;
    this.polling = true;
    const news = await this.read(AbortSignal.timeout(longRead)).finally(() => {
      this.polling = false;
    });
    if (!news || this.state.workflow !== was || this.state.saving > 0) return;
    this.take(news);
    if (this.state.failure) await this.flush();
  };

  private set(changed: Partial<DraftState>) {
    this.state = { ...this.state, ...changed };
    for (const listener of this.listeners) listener();
  }

  private enqueue(work: () => Promise<void>) {
    const done = this.queue.then(work);
    this.queue = done.catch(() => {});
    return done;
  }

  private change(work: () => Promise<void>) {
    this.set({ saving: this.state.saving + 1 });
    const late = setTimeout(() => this.set({ trouble: this.state.trouble ?? silence }), longSave);
    return this.enqueue(async () => {
      await work().finally(() => {
        clearTimeout(late);
        this.set({ saving: this.state.saving - 1, trouble: undefined });
      });
      void refresh("/workflows");
    });
  }

  /** Keeps an edit among the unsaved ones until it is saved or refused. */
  private async hold(edit: Edit) {
    this.set({ edits: [...this.state.edits, edit] });
    try {
      await this.save(edit);
      this.release(edit);
    } catch (error) {
      if (error instanceof Clash) return this.set({ clashes: [...this.state.clashes, error] });
      if (!hasCode(error, "unavailable") && !hasCode(error, "unauthenticated")) this.release(edit);
      throw error;
    }
  }

  private release(edit: Edit) {
    this.set({ edits: this.state.edits.filter((other) => other !== edit) });
  }

  private record(change: Change) {
    if (change.before !== change.after) this.set({ past: [...this.state.past.slice(1 - undoDepth), change], future: [] });
  }

  private async read(signal: AbortSignal, always = false) {
    const was = this.state.workflow;
    const now = await api("GET /workflows/{name}", { path: { name: was.id } }, signal);
    if (always || now.etag !== was.etag || now.status !== was.status || now.version !== was.version) return outlined(now, signal);
  }

  private take(news?: Awaited<ReturnType<typeof outlined>>) {
    if (!news) return;
    const before = this.state.workflow.source;
    this.set(news);
    // What was done in the user's name elsewhere, as by the design chat or a restore, is theirs to undo.
    if (news.workflow.updated_by === this.user) this.record({ before, after: news.workflow.source });
  }

  /** Merges and saves, and does so again for as long as someone else gets there first. It returns what the edit changed. */
  private async write(edit: Edit): Promise<Change> {
    const { line } = this;
    for (;;) {
      const { workflow } = this.state;
      const ops = "ops" in edit ? edit.ops : [];
      // Where a card stands is not worth a question.
      const source = "ops" in edit && ops.every(({ path }) => path[0] === "layout") ? workflow.source : edit.before;
      const preview = (signal: AbortSignal) => api("POST /preview", { body: { source, edits: ops } }, signal);
      const merged = merge(source, "ops" in edit ? (await line.insist(preview)).source : edit.after, workflow.source);
      if (merged.mine !== merged.theirs) throw new Clash(edit, workflow, merged);
      const made = { before: workflow.source, after: merged.mine };
      if (made.before === made.after) return made;

      // By the key, the server knows a save whose reply was lost, whatever has been saved since.
      const guarded = { path: { name: workflow.id }, header: { "If-Match": workflow.etag, "Idempotency-Key": newKey() } };
      try {
        const saved = await line.insist((signal) =>
          "ops" in edit && source === workflow.source
            ? api("POST /workflows/{name}/edits", { ...guarded, body: { edits: ops } }, signal) // which keeps the file's encoding
            : api("PUT /workflows/{name}", { ...guarded, body: made.after }, signal),
        );
        this.set(await line.insist((signal) => outlined(saved, signal)));
        return made;
      } catch (error) {
        if (!hasCode(error, "stale")) throw error;
      }
      this.take(await line.insist((signal) => this.read(signal)));
    }
  }

  private async saveTyped() {
    const { typed } = this.state;
    if (!typed) return;
    try {
      this.record(await this.write(typed));
      const { after } = this.state.typed ?? typed;
      this.set({ typed: after === typed.after ? undefined : { before: typed.after, after }, failure: undefined });
    } catch (failure) {
      this.set({ failure });
    }
  }

  private travel(from: "past" | "future", to: "past" | "future") {
    return this.change(async () => {
      await this.saveTyped();
      const last = this.state[from].at(-1);
      if (!last || this.state.typed) return;
      const drop = () => this.state[from].filter((change) => change !== last);
      try {
        const made = await this.write({ before: last.after, after: last.before });
        this.set({ [from]: drop(), [to]: [...this.state[to], made] });
      } catch (error) {
        if (!(error instanceof Clash)) throw error;
        this.set({ [from]: drop() });
        throw new Error(`That change stays: ${error.message}`);
      }
    });
  }
}
