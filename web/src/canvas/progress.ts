import { useMemo } from "react";
import { useApi } from "@/api";
import type { Entry, Run } from "@/runs/journal";
import type { Status } from "@/ui";
import type { Progress } from "./context";
import type { Canvas } from "./graph";

/**
 * Returns a function that finds the card of a step as a run names it: each/3/pay is each/pay, and help/order_status/look
 * is flow.order_status/look. The steps of a called workflow or of an agent's plan have none.
 */
export function cardFinder(canvas: Canvas) {
  const kinds = new Map(canvas.cards.map(({ id, kind }) => [id, kind]));
  return (step: string) => {
    let card = "";
    const parts = step.split("/");
    for (let part = parts.shift(); part !== undefined; part = parts.shift()) {
      const found = (card ? [`${card}/${part}`, `flow.${part}`] : [part]).find((id) => kinds.has(id));
      if (!found) return undefined;
      if (kinds.get(found) === "for_each") parts.shift();
      card = found;
    }
    return card;
  };
}

/** From the status that says the most of a card's passes: work that goes on, and then work that went wrong. */
const byNote: Status[] = ["running", "waiting", "failed", "refused", "denied", "stopped", "succeeded"];

export function progressOf(canvas: Canvas, run: Run, entries: Entry[]): Progress {
  const cardOf = cardFinder(canvas);
  const { cards, ways }: Progress = { cards: new Map([["/trigger", { status: "succeeded", counts: new Map() }]]), ways: new Set() };
  for (const { id, status, started_at } of run.steps) {
    const card = started_at && cardOf(id);
    if (!card) continue;
    const counts = cards.get(card)?.counts ?? new Map<Status, number>();
    counts.set(status, (counts.get(status) ?? 0) + 1);
    cards.set(card, { status: byNote.find((each) => counts.has(each)) ?? status, counts });
  }
  const byId = new Map(canvas.cards.map((card) => [card.id, card]));
  for (const { step = "", path_taken } of entries) {
    const card = path_taken && byId.get(cardOf(step) ?? "");
    if (card) ways.add(`/${card.path.join("/")}/${path_taken}`);
  }
  const forkedAt = entries[0]?.type === "run_started" ? entries[0].data.from : undefined;
  for (const way of canvas.ways) {
    const started = way.from === "/trigger" && (forkedAt ?? way.to) === way.to;
    if ((started || way.kind === "dependency" || way.path.at(-1) === "steps") && cards.has(way.to)) ways.add(way.id);
  }
  return { cards, ways };
}

/** Returns a test run's progress on the draft, for as long as that has the cards and paths that the run had. */
export function useTestProgress(canvas: Canvas | undefined, watched?: { run: Run; entries: Entry[] }) {
  const id = watched?.run.id ?? "";
  const ran = useApi("GET /runs/{id}/canvas", { path: { id } }, { staleTime: "static", enabled: id !== "" }).data;
  const fits = useMemo(() => canvas && ran && outlineOf(canvas) === outlineOf(ran), [canvas, ran]);
  return useMemo(() => (fits && canvas && watched ? progressOf(canvas, watched.run, watched.entries) : undefined), [fits, canvas, watched]);
}

function outlineOf({ cards, ways }: Canvas) {
  const parts = [...cards.map(({ id, kind }) => [id, kind]), ...ways.map(({ id, to, label }) => [id, to, label])];
  return String(parts.map((part) => JSON.stringify(part)).sort());
}
