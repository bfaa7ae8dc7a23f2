import { IconChevronDown, IconChevronRight } from "@tabler/icons-react";
import { type DragEvent, type KeyboardEvent, type MouseEvent, useState } from "react";
import { toJSON } from "@/api";
import { notifyError } from "@/ui";
import { describeShape } from "../bench/fields";
import { dragExpression } from "../inputs/target";
import { draggedNode } from "./mapping";
import { type Node, useNodes } from "./sample";

type Props = {
  label: string;
  roots: Node[];
  /** They are the step's result, not its inputs. */
  result: boolean;
  /** What stands where a node has no value. */
  blank?: string;
  /** Returns the field that a value fills. */
  fieldOf?: (node: Node) => string | undefined;
  onPick?: (node: Node) => void;
};

/** One line. With `more` it stands for those nodes under its node that are not read yet. */
type Row = { id: string; node: Node; at: number[]; of: number; open?: boolean; more?: number };

/** Shows values, of which the server sends only what is opened. */
export function Tree({ label, roots, result, blank, fieldOf, onPick }: Props) {
  const read = useNodes(result);
  const [opened, setOpened] = useState<Record<string, boolean>>({});
  const [loaded, setLoaded] = useState<Record<string, Node[]>>({});
  const [current, setCurrent] = useState<string>();
  const under = (node: Node) => loaded[node.expression] ?? node.nodes ?? [];

  function rowsOf(nodes: Node[], above: number[], of: number): Row[] {
    return nodes.flatMap((node, index) => {
      const [id, at, size, known] = [node.expression, [...above, index], node.size ?? 0, under(node)];
      const open = size > 0 ? (opened[id] ?? known.length > 0) : undefined;
      const rest = open && known.length > 0 && known.length < size ? [{ id: `${id} more`, node, at, of, more: size - known.length }] : [];
      return [{ id, node, at, of, open }, ...(open ? rowsOf(known, at, size) : []), ...rest];
    });
  }
  const rows = rowsOf(roots, [], roots.length);
  const stop = rows.find(({ id }) => id === current) ?? rows[0];

  async function load({ node, at }: Row) {
    const known = under(node);
    const nodes = [...known, ...(await read(at, known.length))];
    setLoaded((loaded) => ({ ...loaded, [node.expression]: nodes }));
  }
  function toggle(row: Row) {
    setOpened({ ...opened, [row.id]: !row.open });
    if (under(row.node).length === 0) load(row).catch(notifyError);
  }
  function choose(row: Row) {
    if (row.more) load(row).catch(notifyError);
    else if (onPick) onPick(row.node);
    else if (row.open !== undefined) toggle(row);
  }
  function onKeyDown(event: KeyboardEvent, row: Row, index: number) {
    const go = (to: number) => (event.currentTarget.parentElement?.children[to] as HTMLElement | undefined)?.focus();
    const parent = row.more ? row.at : row.at.slice(0, -1);
    const keys: Record<string, () => void> = {
      ArrowDown: () => go(index + 1),
      ArrowUp: () => go(index - 1),
      Home: () => go(0),
      End: () => go(rows.length - 1),
      ArrowRight: () => (row.open === false ? toggle(row) : row.open && go(index + 1)),
      ArrowLeft: () => (row.open ? toggle(row) : go(rows.findIndex(({ at }) => String(at) === String(parent)))),
      Enter: () => choose(row),
      " ": () => choose(row),
    };
    if (!keys[event.key] || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keys[event.key]?.();
  }
  function onDragStart({ dataTransfer }: DragEvent, node: Node) {
    dragExpression(dataTransfer, node.expression);
    if (fieldOf) dataTransfer.setData(draggedNode, toJSON({ ...node, nodes: undefined }));
  }
  const onClick = (event: MouseEvent, row: Row) =>
    row.open !== undefined && (event.target as Element).closest(".sample-fold") ? toggle(row) : choose(row);

  return (
    <div role="tree" aria-label={label} className="sample-tree">
      {rows.map((row, index) => {
        const { id, node, at, open, more } = row;
        const [Chevron, field] = [open ? IconChevronDown : IconChevronRight, fieldOf?.(node)];
        const level = at.length + (more ? 1 : 0);
        return (
          <div
            key={id}
            role="treeitem"
            className="sample-row mantine-focus-auto"
            style={{ paddingLeft: `${(level - 1) * 0.75}rem` }}
            title={more ? undefined : `${node.expression}: ${describeShape(node)}\n${node.text ?? ""}`}
            aria-level={level}
            aria-setsize={more ? node.size : row.of}
            aria-posinset={more ? under(node).length + 1 : (at.at(-1) ?? 0) + 1}
            aria-expanded={open}
            tabIndex={row === stop ? 0 : -1}
            draggable={Boolean(onPick) && !more}
            onFocus={() => setCurrent(id)}
            onClick={(event) => onClick(event, row)}
            onKeyDown={(event) => onKeyDown(event, row, index)}
            onDragStart={(event) => onDragStart(event, node)}
          >
            <span className="sample-fold">{open !== undefined && <Chevron size={14} />}</span>
            {more ? (
              <span className="sample-more">Show more ({more.toLocaleString()} left)</span>
            ) : (
              <>
                <span className="sample-key">{node.key}</span>{" "}
                <span className="sample-value" data-type={node.text ? node.type : "none"}>
                  {node.text || [describeShape(node), blank].filter(Boolean).join(", ")}
                </span>{" "}
                {field && <span className="sample-field">fills {field}</span>}
              </>
            )}
          </div>
        );
      })}
    </div>
  );
}
