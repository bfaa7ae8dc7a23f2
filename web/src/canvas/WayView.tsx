import { IconPlus, IconX } from "@tabler/icons-react";
import { BaseEdge, EdgeLabelRenderer, type EdgeProps, useInternalNode, type XYPosition } from "@xyflow/react";
import { memo, use } from "react";
import { ControlsContext, ProgressContext } from "./context";
import type { Way, WayEdge } from "./graph";

/** A way keeps the route that the server found until one of its ends is moved. Then it takes the direct line. */
function routeOf(way: Way, span: XYPosition, from: XYPosition, to: XYPosition) {
  const points = way.points.map(([x = 0, y = 0]) => ({ x: from.x + x, y: from.y + y }));
  const [first = from, last = to] = [points[0], points.at(-1)];
  const shift = { x: to.x - from.x - span.x, y: to.y - from.y - span.y };
  if (Math.hypot(shift.x, shift.y) < 1) {
    // The line is upright at each point, but for one that it passes on its way sideways.
    const slants = points.map(({ x }, index) => {
      const [before, after] = [x - (points[index - 1]?.x ?? x), (points[index + 1]?.x ?? x) - x];
      return before * after > 0 ? (Math.sign(after) * Math.min(Math.abs(before), Math.abs(after))) / 2 : 0;
    });
    const curves = points.slice(1).map((next, index) => {
      const { x, y } = points[index] as XYPosition;
      const [leaving = 0, arriving = 0] = slants.slice(index, index + 2);
      const lead = (slant: number) => (next.y - y) / (slant ? 5 : 1.7);
      return `C${x + leaving},${y + lead(leaving)} ${next.x - arriving},${next.y - lead(arriving)} ${next.x},${next.y}`;
    });
    return { path: `M${first.x},${first.y}${curves.join("")}`, middle: points[way.middle] ?? first };
  }
  const end = { x: last.x + shift.x, y: last.y + shift.y };
  const reach = Math.sign(last.y - first.y) * Math.min(160, Math.max(40, Math.abs(end.y - first.y) / 2));
  return {
    path: `M${first.x},${first.y}C${first.x},${first.y + reach} ${end.x},${end.y - reach} ${end.x},${end.y}`,
    middle: { x: (first.x + end.x) / 2, y: (first.y + end.y) / 2 },
  };
}

export const WayView = memo(({ id, source, target, data, markerEnd }: EdgeProps<WayEdge>) => {
  const [controls, progress] = [use(ControlsContext), use(ProgressContext)];
  const [from, to] = [useInternalNode(source), useInternalNode(target)];
  if (!data || !from || !to) return null;
  const { way, span, name } = data;
  const { path, middle } = routeOf(way, span, from.internals.positionAbsolute, to.internals.positionAbsolute);
  const marks = { "data-kind": way.kind, "data-taken": progress?.ways.has(id) };
  const severable = to.type === "card" && from.type === "card" && source !== "/trigger";
  return (
    <>
      <BaseEdge path={path} markerEnd={markerEnd} interactionWidth={0} className="canvas-way" {...marks} />
      {(way.label || controls) && (
        <EdgeLabelRenderer>
          <div
            className="canvas-label nopan"
            {...marks}
            style={{ transform: `translate(${middle.x}px, ${middle.y}px) translate(-50%, -50%)` }}
          >
            {way.label && <span>{way.label}</span>}
            {controls && (
              <button
                type="button"
                className="canvas-button"
                aria-label={`Add a step on ${name}`}
                onClick={() => controls.offerStep({ way })}
              >
                <IconPlus size={13} />
              </button>
            )}
            {controls && severable && (
              <button
                type="button"
                className="canvas-button canvas-sever"
                aria-label={`Remove ${name}`}
                onClick={() => controls.disconnect(way)}
              >
                <IconX size={13} />
              </button>
            )}
          </div>
        </EdgeLabelRenderer>
      )}
    </>
  );
});
