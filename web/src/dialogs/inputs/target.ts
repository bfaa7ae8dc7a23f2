import { type RefObject, useEffect, useRef, useSyncExternalStore } from "react";
import { wholeExpression } from "../bench/fields";

/** An input that takes expressions. `insert` gets one without its braces. */
type Target = { label: string; element: HTMLElement; insert: (expression: string) => void };

let target: Target | undefined;
const listeners = new Set<() => void>();

function aim(at?: Target) {
  target = at;
  for (const listener of listeners) listener();
}

/** Returns the function that an input calls when it gets the focus. */
export function useTarget(label: string, holder: RefObject<HTMLElement | null>, insert: Target["insert"]) {
  const latest = useRef(insert);
  useEffect(() => {
    latest.current = insert;
  });
  useEffect(
    () => () => {
      if (target && !target.element.isConnected) aim(undefined);
    },
    [],
  );
  return () => holder.current && aim({ label, element: holder.current, insert: (expression) => latest.current(expression) });
}

/** Puts an expression into the input that last had the focus, and reports whether one is in sight. */
export function insertExpression(expression: string) {
  if (!target?.element.checkVisibility({ visibilityProperty: true })) return false;
  target.insert(expression);
  return true;
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Returns the label of the input that `insertExpression` would write to. */
export const useTargetLabel = () => useSyncExternalStore(subscribe, () => target?.label);

export const dragExpression = (transfer: DataTransfer, expression: string) => transfer.setData("text/plain", `{{ ${expression} }}`);

/** Returns the expression that is dropped, or undefined for any other text. */
export const droppedExpression = (transfer: DataTransfer | null) => wholeExpression(transfer?.getData("text/plain"));
