import { ReactFlowProvider } from "@xyflow/react";
import { useMemo } from "react";
import { useApi } from "@/api";
import type { Entry, Run } from "@/runs/journal";
import { Loaded } from "@/ui";
import { ProgressContext } from "./context";
import { type Canvas, graphOf } from "./graph";
import { cardFinder, progressOf } from "./progress";
import { cardAt, Surface } from "./Surface";

type Props = {
  run: Run;
  entries: Entry[];
  /** A step as the run names it. */
  selected?: string;
  onSelect: (step: string) => void;
};

/** Shows a run on its workflow as that was when it started. It fills its parent. */
export function RunCanvas(props: Props) {
  const query = useApi("GET /runs/{id}/canvas", { path: { id: props.run.id } }, { staleTime: "static" });
  return (
    <ReactFlowProvider>
      <Loaded query={query}>{(canvas) => <Drawn canvas={canvas} {...props} />}</Loaded>
    </ReactFlowProvider>
  );
}

function Drawn({ canvas, run, entries, selected, onSelect }: Props & { canvas: Canvas }) {
  const graph = useMemo(() => graphOf(canvas), [canvas]);
  const cardOf = useMemo(() => cardFinder(canvas), [canvas]);
  const progress = useMemo(() => progressOf(canvas, run, entries), [canvas, run, entries]);
  const focus = selected && cardOf(selected);
  const nodes = useMemo(() => graph.nodes.map((node) => (node.id === focus ? { ...node, selected: true } : node)), [graph, focus]);
  const choose = (card?: string) => {
    const step =
      card && run.steps.findLast(({ id, status }) => cardOf(id) === card && status === (progress.cards.get(card)?.status ?? status));
    if (step) onSelect(step.id);
  };
  return (
    <ProgressContext value={progress}>
      <Surface
        canvas={canvas}
        focus={focus}
        nodes={nodes}
        edges={graph.edges}
        nodesDraggable={false}
        nodesConnectable={false}
        elementsSelectable={false}
        zoomOnScroll={false}
        preventScrolling={false}
        disableKeyboardA11y
        onNodeClick={(_, { id }) => choose(id)}
        onKeyDown={(event) => event.key === "Enter" && choose(cardAt(event))}
      />
    </ProgressContext>
  );
}
