import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as pause } from "node:timers/promises";
import { parse } from "yaml";
import { merge, type Side } from "../src/draft/merge";
import { Clash, DraftStore, type Op } from "../src/draft/store";
import { sourceOf } from "./dialogs";
import { expect, long, type Pawl, test } from "./harness";

test("a merge keeps both sides' changes, and a choice covers only what clashes", () => {
  const step = "steps:\n  a:\n    agent: Look it up\n    next: b\n  b: {wait: 1s, note: Rest}\n";
  const rules = "rules:\n- when: x > 1\n  next: a\n- when: x > 2\n  next: b\n";
  const json = '{\n  "nodes": [\n    {"id": "a", "task": "One, two"}\n  ]\n}';
  const a = "  a:\n    agent: Look it up\n    next: b\n";
  // A text, my replacement, theirs, and where they clash, what a choice for mine replaces of theirs.
  const cases: [string, string[], string[], string[]?][] = [
    [step, ["it up", "it up twice"], ["  a:", "  first:"]],
    [step, ["1s", "2s"], ["  b:", "  rest:"]],
    [step, ["1s", "2s"], ["Rest", "Nap"]],
    [step, ["it up", "it up twice"], [step, `${step.replace(a, "")}${a}`]],
    [step, ["next: b\n", "next: b\n    note: Mine\n"], ["  b:", "  c: {wait: 0s}\n  b:"]],
    [step, ["1s", "2s"], [step, step.replace("1s", "3s").replace("Look", "Dig")], ["3s", "2s"]],
    [step, [a, ""], ["next: b\n", "next: b\n    note: Theirs\n"], [`${a}    note: Theirs\n`, ""]],
    [step, ["next: b", "on_error: b"], ["next: b", "next: end"], ["next: end", "on_error: b"]],
    [rules, ["next: b", "next: c"], ["rules:\n", "rules:\n- when: y\n  next: end\n"]],
    [rules.replaceAll("\n", "\r\n"), ["x > 2", "x > 3"], ["next: b", "next: c"]],
    ["note: |\n  One\n  Two\n", ["|\n  One\n  Two", "Short"], ["Two\n", "Two\n  Three\n"], ["|\n  One\n  Two\n  Three", "Short"]],
    [json, ["One", "Uno"], ['two"}', 'two"},\n    {"id": "b"}']],
  ];
  for (const [base, mine, theirs, clash] of cases) {
    const change = (text: string, [from = "", to = ""]: string[]) => text.replace(from, to);
    const merged = merge(base, change(base, mine), change(base, theirs));
    expect(merged.mine, `${mine} and ${theirs}`).toBe(change(change(base, theirs), clash ?? mine));
    expect(merged.mine !== merged.theirs, `whether ${mine} clashes with ${theirs}`).toBe(clash !== undefined);
  }
  const added = (name: string) => `${step}fields:\n  ${name}: text\n`;
  expect(merge(step, added("mine"), added("theirs")).theirs).toBe(`${added("theirs")}  mine: text\n`);
});

function dice(seed: number) {
  let state = seed * 2654435761;
  const roll = (sides: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * sides);
  };
  return { roll, oneOf: <T>(items: T[]) => items[roll(items.length)] as T };
}

type Dice = ReturnType<typeof dice>;

/** Each edit writes a mark such as m12-3-note, which names its step and key. */
const marksIn = (text: string) => text.match(/m\d+-\d+-\w+/g) ?? ([] as string[]);
const dropped = (before: string, after: string) => marksIn(before).filter((mark) => !marksIn(after).includes(mark));
const placeOf = (mark: string) => mark.slice(mark.indexOf("-"));
const stepOf = (mark: string) => mark.split("-")[1];

/** Knows which marks have to be in the draft. */
class Ledger {
  written = new Set<string>();
  given = new Set<string>();
  count = 0;
  clashes = 0;

  mark(step: number | string, key: string) {
    const mark = `m${++this.count}-${step}-${key}`;
    this.written.add(mark);
    return mark;
  }

  giveUp(marks: string[]) {
    for (const mark of marks) this.given.add(mark);
  }
}

type Step = { title: string; note?: string; model?: string };

class Editor {
  store!: DraftStore;
  faulty = false;
  private dialog?: string;
  private refused: Clash[] = [];
  /** What this editor's Undo may take away. */
  private own = new Set<string>();
  private working: Promise<unknown>[] = [];

  constructor(
    readonly token: string,
    private ledger: Ledger,
    private dice: Dice,
  ) {}

  act() {
    const { store, dice } = this;
    const { typed, workflow, saving, past, future } = store.state;
    const [move, clash] = [dice.roll(12), this.clash];
    if (clash && saving === 0) return this.choose(clash);
    if (move < 3) {
      store.type(this.retype(typed?.after ?? workflow.source));
      if (move > 0) this.start(store.flush());
    } else if (move < 5) this.start(store.edit(this.opsOn(workflow.source)));
    else if (move < 8) {
      const before = this.dialog;
      this.dialog = before ? undefined : workflow.source;
      if (before) this.start(store.save({ before, ops: this.opsOn(before) }));
    } else if (move < 10 && saving === 0 && !typed) {
      const last = (move === 8 ? past : future).at(-1);
      this.ledger.giveUp(dropped(last?.after ?? "", last?.before ?? "").filter((mark) => move === 9 || this.own.has(mark)));
      this.start((move === 8 ? store.undo() : store.redo()).catch((error) => expect(error.message).toContain("That change stays")));
    } else this.start(store.poll().catch(() => {}));
  }

  async rest() {
    while (this.working.length > 0) await Promise.all(this.working.splice(0));
  }

  async finish() {
    this.faulty = false;
    for (;;) {
      this.start(this.store.flush());
      await this.rest();
      if (!this.clash) return;
      this.choose(this.clash);
      await this.rest();
    }
  }

  private get clash() {
    const { failure, clashes } = this.store.state;
    return failure instanceof Clash ? failure : (clashes[0] ?? this.refused[0]);
  }

  private start(work: Promise<unknown>) {
    this.working.push(work.catch((error) => (error instanceof Clash ? this.refused.push(error) : Promise.reject(error))));
  }

  /** A choice gives up only what the chosen side has replaced, or what was in a step that it has removed. */
  private choose(clash: Clash) {
    const side = this.dice.oneOf<Side>(["mine", "theirs"]);
    const { typed, failure } = this.store.state;
    const merged = clash === failure && typed ? merge(typed.before, typed.after, clash.saved.source) : clash.merged;
    const [kept, other] = side === "mine" ? [merged.mine, merged.theirs] : [merged.theirs, merged.mine];
    const replaced = [...dropped(kept, other), ...dropped(clash.edit.before, kept)].map(placeOf);
    const steps = marksIn(kept).map(stepOf);
    const lost = dropped(other, kept).filter((mark) => replaced.includes(placeOf(mark)) || !steps.includes(stepOf(mark)));
    this.ledger.giveUp(lost);
    for (const mark of dropped(kept, other)) this.own.add(mark);
    this.ledger.clashes++;
    this.refused = this.refused.filter((other) => other !== clash);
    this.start(this.store.settle(clash, side));
  }

  private mark(step: number | string, key: string) {
    const mark = this.ledger.mark(step, key);
    this.own.add(mark);
    return mark;
  }

  private retype(text: string) {
    const old = this.dice.oneOf(marksIn(text).filter((mark) => !mark.endsWith("title")));
    if (!old) return text;
    this.ledger.giveUp([old]);
    return text.replace(old, this.mark(stepOf(old) as string, old.split("-")[2] as string));
  }

  private opsOn(text: string): Op[] {
    const steps = Object.entries<Step>(parse(text).steps);
    const [name, step] = this.dice.oneOf(steps);
    const [path, move, fresh] = [["steps", name], this.dice.roll(8), ++this.ledger.count];
    if (move === 0 || steps.length < 4) {
      const value = { title: this.mark(fresh, "title"), agent: `Do ${fresh} and ${fresh}a or ${fresh}b`, note: this.mark(fresh, "note") };
      return [{ op: "add", path: ["steps", `s${fresh}`], value }];
    }
    if (move === 1) return [{ op: "rename", path, to: `r${fresh}` }];
    if (move === 2) return [{ op: "set", path: ["layout", name], value: [fresh, fresh] }];
    const key = this.dice.oneOf(["note", "model"] as const);
    this.ledger.giveUp(marksIn(move === 3 ? JSON.stringify(step) : (step[key] ?? "")));
    return [move === 3 ? { op: "remove", path } : { op: "set", path: [...path, key], value: this.mark(stepOf(step.title) as string, key) }];
  }
}

const acting = new AsyncLocalStorage<Editor>();

/** Sends the editors' requests to the server, and delays, loses and repeats some. */
function badNetwork(pawl: Pawl, { roll }: Dice, direct = fetch): typeof fetch {
  return async (address, init) => {
    const editor = acting.getStore();
    if (!editor) return direct(address, init);
    const headers = new Headers(init?.headers);
    headers.set("Authorization", `Bearer ${editor.token}`);
    const send = () => direct(`${pawl.url}${address}`, { ...init, headers });
    const fault = editor.faulty ? roll(init?.method === "PUT" || String(address).endsWith("edits") ? 7 : 20) : -1;
    if (fault === 0 || fault === 1) await (await send()).text();
    if (fault >= 0 && fault < 4) await pause(roll(40));
    if (fault !== 0 && fault !== 2) return send();
    setTimeout(editor.store.line.hurry); // as the button "Try again" does
    throw new TypeError("The connection was lost.");
  };
}

test("two editors on a bad network lose no edit unless one of them chooses that", async ({ pawl }) => {
  const tokens: Record<string, string> = {};
  for (const user of ["first", "second"]) {
    tokens[user] = (await pawl.api<{ token: string }>("POST /tokens", { user, roles: ["developer"] })).token;
  }
  const direct = fetch;
  let clashes = 0;
  for (let seed = 1; seed <= Number(process.env.SEEDS ?? (long ? 12 : 4)); seed++) {
    const [ledger, name, luck] = [new Ledger(), `seed${seed}`, dice(seed)];
    const steps = [1, 2, 3, 4].map((n) => {
      const keys = [`title: ${ledger.mark(n, "title")}`, `agent: Do ${n} and ${n}a or ${n}b`, `note: ${ledger.mark(n, "note")}`];
      return n % 2 ? `  s${n}: {${keys.join(", ")}}\n` : `  s${n}:\n    ${keys.join("\n    ")}\n`;
    });
    await pawl.save(name, `description: Shared.\nsteps:\n${steps.join("")}`);
    globalThis.fetch = badNetwork(pawl, dice(-seed), direct);
    try {
      const editors = Object.entries(tokens).map(async ([user, token], index) => {
        const editor = new Editor(token, ledger, dice(100 * seed + index));
        await acting.run(editor, async () => {
          editor.store = await DraftStore.open(name, user);
          editor.faulty = true;
          for (let turn = 0; turn < 60; turn++) {
            editor.act();
            await (luck.roll(2) ? editor.rest() : pause(luck.roll(10)));
          }
          await editor.finish();
        });
        return editor.store.state;
      });
      for (const state of await Promise.all(editors)) expect(state).toMatchObject({ typed: undefined, edits: [], saving: 0 });
    } finally {
      globalThis.fetch = direct;
    }
    const source = await sourceOf(pawl, name);
    const marks = marksIn(source);
    const lost = [...ledger.written].filter((mark) => !ledger.given.has(mark) && !marks.includes(mark));
    expect(lost, `what seed ${seed} has lost from\n${source}`).toEqual([]);
    expect(marks, `what seed ${seed} has twice in\n${source}`).toEqual([...new Set(marks)]);
    for (const step of Object.values(parse(source).steps)) expect(new Set(marksIn(JSON.stringify(step)).map(stepOf)).size, source).toBe(1);
    clashes += ledger.clashes;
  }
  expect(clashes).toBeGreaterThan(0);
});
