import { useMemo } from "react";
import { flowLook } from "@/canvas/CardView";
import type { Spot } from "@/canvas/context";
import { nameOf, type Path } from "@/canvas/graph";
import { type Kind, kinds, offeredKinds } from "@/dialogs";
import { type TriggerType, triggers } from "@/dialogs/triggers";
import { type Op, useDraft } from "@/draft";
import { type Entry, operationOf, picking, picture, serviceOf, useOffers } from "@/search/entries";
import { Search } from "@/search/Search";
import type { Edits } from "./edits";

/** The edits that make a card, its id, and the path of its dialog. */
export type Made = { id: string; path: Path; ops: Op[] };

type Look = Omit<(typeof kinds)[Kind], "blank">;

type Props = { edits: Edits; spot: Spot; onMake: (made: Made) => unknown; onClose: () => void };

/** The one search for all that can go on the canvas. */
export function StepSearch({ edits, spot, onMake, onClose }: Props) {
  const { canvas } = edits;
  const { surroundings, name } = useDraft();
  const within = edits.containerOf(spot);
  const task = within?.kind === "tasks";
  const flows = useMemo(
    () =>
      canvas.cards
        .filter(({ id, kind }) => kind === "flow" && id !== within?.flow)
        .map(({ id, text }) => ({ name: id, description: text })),
    [canvas, within],
  );
  const { offered, connecting, ...state } = useOffers(surroundings?.accounts, flows);

  const step = ({ label, description, icon, color, words }: Look, make: () => Made): Entry => {
    const pick = () => onMake(make());
    return { name: label, title: label, description, words, icon: picture(icon, color), group: "Steps", mark: "Step", boost: 6, pick };
  };
  const steps = (canvas.plan ? ["agent" as const] : offeredKinds(task)).map((kind) => step(kinds[kind], () => edits.add(spot, kind)));
  if (!task) steps.push(step(flowLook, () => edits.addFlow()));

  const tools = offered
    .filter((tool) => !tool.event && serviceOf(tool.name) !== "plan" && tool.name !== `workflow.${name}`)
    .map((tool) => picking(tool, (action) => onMake(edits.add(spot, "action", { action }, operationOf(action)))));
  const types = Object.entries(triggers).map(([type, { label, about, icon, words }]): Entry => {
    const [title, pick] = [`${label} trigger`, () => onMake(edits.setTrigger(type as TriggerType))];
    const look = { icon: picture(icon), group: "Triggers", mark: "Trigger" };
    return { ...look, name: title, title, description: about, words: `${words} start`, boost: 2, pick };
  });
  const events = offered
    .filter(({ event }) => event)
    .map((event) => ({
      ...picking(event, (on) => onMake(edits.setTrigger("app", on))),
      group: event.group && "Triggers",
      words: `${event.words ?? ""} trigger when start`,
      mark: event.connect ? "Trigger · Not connected" : "Trigger",
    }));

  const from = "way" in spot ? edits.card(spot.way.from) : undefined;
  return (
    <Search
      title={`${task ? "New task" : "New step"}${from ? ` after ${nameOf(from)}` : within ? ` in ${nameOf(within)}` : ""}`}
      hint="Search steps, tools and triggers"
      placeholder="Such as email, spreadsheet or if"
      entries={canvas.plan ? steps : [...steps, ...types, ...events, ...tools, ...connecting]}
      onClose={onClose}
      {...state}
    />
  );
}
