import { useBench } from "../bench/bench";
import { freeName, useFields, wholeExpression } from "../bench/fields";
import { entriesOf, type Slot } from "../bench/slot";
import type { Node, Sample } from "./sample";

/** The type under which a drag carries the node of a result's value. */
export const draggedNode = "application/x-pawl-node";

/** Fills fields with values from a tree. `fills` is where the step lists them. */
export function useMapping(fills: Slot, sample?: Sample) {
  const { root, path, scopes, name: step } = useBench();
  const fields = useFields();
  const declared = root.at(...path.slice(0, scopes[0]?.path.length ?? 0), "fields");
  const entries = entriesOf(fills.value);
  const fieldOf = (node: Node) => entries.find(([, value]) => wholeExpression(value) === node.expression)?.[0];

  /** A field of the value's name and type serves, unless it holds something already. */
  function nameFor(node: Node) {
    const namesake = fields.find(({ name }) => name === node.field);
    const holds = fills.keys.includes(node.field) || sample?.inputs.some(({ key, text }) => key === node.field && text);
    if (namesake?.declared && namesake.type === node.type && !namesake.collect === !node.collect && !holds) return node.field;
    const taken = [...fields.map(({ name }) => name), ...declared.keys];
    const own = `${step}_${node.field}`.replace(/\W/g, "_");
    const name = freeName(taken.includes(node.field) && !/^\d/.test(own) ? own : node.field, taken);
    declared.at(name).set(node.collect ? { type: node.type, collect: true } : node.type);
    return name;
  }

  /** Returns the field that the value now fills: the first that waits for one, or else its own. */
  function map(node: Node) {
    const name = fieldOf(node) ?? entries.find(([, value]) => value == null || value === "")?.[0] ?? nameFor(node);
    fills.at(name).set(`{{ ${node.expression} }}`);
    return name;
  }
  return { fieldOf, map };
}
