import { useSyncExternalStore } from "react";
import { wholeExpression } from "../bench/fields";

/** An input that takes expressions. `insert` gets one without its braces. */
export type Target = { label: string; element: HTMLElement; insert: (expression: string) => void };

let target: Target | undefined;
const listeners = new Set<() => void>();

function aim(at?: Target) {
  target = at;
  for (const listener of listeners) listener();
}

/** An input calls this when it gets the focus. */
export const becomeTarget = (input: Target) => aim(input);

/** An input calls this when it leaves the page. */
export function resignTarget(element: HTMLElement | null) {
  if (target?.element === element) aim(undefined);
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
