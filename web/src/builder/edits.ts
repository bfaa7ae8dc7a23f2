import type { XYPosition } from "@xyflow/react";
import { isRecord } from "@/api";
import type { Spot } from "@/canvas/context";
import { type Canvas, type Card, type Path, pathOf, type Way } from "@/canvas/graph";
import { type Kind, newStep } from "@/dialogs";
import { freeName, stepName } from "@/dialogs/bench/fields";
import { nodesOf, placeOf } from "@/dialogs/bench/plan";
import { valueAt } from "@/dialogs/bench/slot";
import { triggerForms } from "@/dialogs/parts/triggerForms";
import { type TriggerType, triggerType } from "@/dialogs/triggers";
import type { Op } from "@/draft";

/** Turns what is done on the canvas into the server's edit operations. */
export class Edits {
  constructor(
    readonly canvas: Canvas,
    readonly document: unknown,
  ) {}

  card = (id?: string) => this.canvas.cards.find((card) => card.id === id);

  /** The container of a spot. A plan has one, and nothing outside it. */
  containerOf(spot: Spot) {
    return ("way" in spot ? this.card(spot.way.within) : spot.within) ?? (this.canvas.plan ? this.canvas.cards[0] : undefined);
  }

  /** The path to a container's steps or tasks. */
  holderOf = (within?: Card): Path => [...pathOf(within ?? {}), within?.kind === "tasks" ? "tasks" : "steps"];

  namesIn = (within?: Card) => this.canvas.cards.filter((card) => card.within === within?.id && isStep(card)).map(({ name }) => name);

  /** A plan file lists its tasks, and a workflow file names them. */
  private inFile = (path: Path) => (this.canvas.plan ? [...placeOf(this.document, path)] : path);

  private deps = (task: Path) => [...this.inFile(task), "deps"];

  /** Where a step goes that is asked for by no path: before the end if only one path leads there, or else loose. */
  get openEnd(): Spot {
    const ends = new Set(this.canvas.stops.flatMap(({ id, kind }) => (kind === "end" ? id : [])));
    const open = this.canvas.ways.filter(({ within, to, kind }) => !within && ends.has(to) && kind === "plain");
    return open[0] && open.length === 1 ? { way: open[0] } : {};
  }

  /** Returns the edits that make a step, and the path to it. */
  add(spot: Spot, kind: Kind, value = newStep(kind), stem: string = kind) {
    const within = this.containerOf(spot);
    const name = stepName(this.canvas.plan ? "task" : stem, this.namesIn(within));
    const path = [...this.holderOf(within), name];
    const way = "way" in spot ? spot.way : undefined;
    const id = within ? `${within.id}/${name}` : name;
    if (within?.kind !== "tasks") return { id, path, ops: [{ op: "add", path, value, on: way?.path }] as Op[] };
    const deps = way && { deps: [way.target] };
    const nodes = nodesOf(this.document);
    const ops: Op[] = [
      nodes
        ? { op: "add", path: [...nodes, "-"], value: { id: name, task: "", ...deps } }
        : { op: "add", path, value: { ...value, ...deps } },
    ];
    if (way) ops.push(...this.disconnect(way), { op: "connect", path: this.deps(pathOf(way).slice(0, -1)), to: name });
    return { id, path, ops };
  }

  addFlow() {
    const taken = this.canvas.cards.filter(({ kind }) => kind === "flow").map(({ name }) => name);
    const name = freeName("helper", taken);
    const path = ["flows", name];
    return { id: `flow.${name}`, path, ops: [{ op: "add", path, value: { steps: {} } }] as Op[] };
  }

  /** Gives the trigger a type, or an app's event. The keys that belong to another go. */
  setTrigger(type: TriggerType, on?: string) {
    const [id, path] = ["/trigger", ["trigger"]];
    const was = triggerType(this.card(id)?.name ?? "");
    const same = was === type && (!on || on === valueAt(this.document, [...path, "on"]));
    const ops: Op[] = triggerForms[was].keys.map((key) => ({ op: "unset", path: [...path, key] }));
    ops.push({ op: "set", path: [...path, "type"], value: type });
    if (on) ops.push({ op: "set", path: [...path, "on"], value: on });
    return { id, path, ops: same ? [] : ops };
  }

  /** Leads a way to a card, or with no way makes the card wait for a task. */
  connect(from: Card | Way, to: Card): Op[] {
    if (!isStep(to))
      throw new Error(to.kind === "flow" ? "A flow is called as a tool, by an action or an agent." : "Nothing leads into the trigger.");
    if (to.within !== from.within) throw new Error("A path cannot leave its container or enter another.");
    if ("points" in from) return [{ op: "connect", path: from.path, to: to.name }];
    return [{ op: "connect", path: this.deps(pathOf(to)), to: from.name }];
  }

  disconnect(way: Way): Op[] {
    const path = pathOf(way);
    if (way.kind === "dependency") return [{ op: "disconnect", path: this.deps(path.slice(0, -1)), to: way.target }];
    // A rule has to lead somewhere.
    if (path.at(-3) === "rules" && typeof path.at(-2) === "number")
      return [{ op: "connect", path, to: this.exitOf(this.card(way.within)) }];
    return [{ op: "disconnect", path }];
  }

  exitOf = (within?: Card) => (within?.kind === "flow" ? "result" : "end");

  /** Leaves out what cannot go, and what goes with its container. */
  outermost(cards: Card[]) {
    const loose = cards.filter((card) => card.kind !== "trigger" && !(this.canvas.plan && !card.within));
    return loose.filter(({ id }) => !loose.some((other) => id.startsWith(`${other.id}/`)));
  }

  /** The last go first, so that the indexes of a plan hold. */
  remove = (cards: Card[]) =>
    this.outermost(cards)
      .toReversed()
      .map((card): Op => ({ op: "remove", path: this.inFile(pathOf(card)) }));

  move = (places: [string, XYPosition][]) =>
    places.map(([id, { x, y }]): Op => ({ op: "set", path: ["layout", id], value: [Math.round(x), Math.round(y)] }));

  /** Returns where a card was put by hand. */
  placeOf = (id: string): XYPosition | undefined => {
    const place = valueAt(this.document, ["layout", id]);
    const [x = Number.NaN, y = Number.NaN] = (isRecord(place) ? [place.x, place.y] : Array.isArray(place) ? place : []).map(Number);
    return Number.isFinite(x + y) ? { x, y } : undefined;
  };
}

export const isStep = ({ kind }: Card) => kind !== "trigger" && kind !== "flow";
