import type { DragEvent } from "react";
import { parseJSON } from "@/api";
import type { Slot } from "../bench/slot";
import { Fills } from "../inputs/fields";
import { draggedNode, useMapping } from "./mapping";
import { type Node, useStepSample } from "./sample";

/** The fields that a result fills. A new one reads the key of its name only if the result is known to have that. */
export function ResultFills({ slot }: { slot: Slot }) {
  const sample = useStepSample().data;
  const { map } = useMapping(slot, sample);
  const keys = sample?.result.find(({ key }) => key === "result")?.nodes ?? [];
  function suggest(name: string) {
    const found = keys.find(({ field }) => field === name);
    return found ? `{{ ${found.expression} }}` : null;
  }
  // An input takes what is dropped on it by itself.
  const beside = (event: DragEvent) =>
    event.dataTransfer.types.includes(draggedNode) && !(event.target as Element).closest("input, textarea, [contenteditable]");
  function onDrop(event: DragEvent) {
    if (!beside(event) || event.defaultPrevented) return;
    event.preventDefault();
    map(parseJSON(event.dataTransfer.getData(draggedNode)) as Node);
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a click or Enter on the value does the same
    <div className="sample-drop" onDragOver={(event) => beside(event) && event.preventDefault()} onDrop={onDrop}>
      <Fills slot={slot} suggest={suggest} />
    </div>
  );
}
