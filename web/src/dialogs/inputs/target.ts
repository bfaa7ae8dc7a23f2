import { type RefObject, useEffect, useRef } from "react";
import { wholeExpression } from "../bench/fields";

/** An input that takes expressions. `insert` gets one without its braces. */
type Target = { element: HTMLElement; insert: (expression: string) => void };

let target: Target | undefined;

/** Returns the function that an input calls when it gets the focus. */
export function useTarget(holder: RefObject<HTMLElement | null>, insert: Target["insert"]) {
  const latest = useRef(insert);
  useEffect(() => {
    latest.current = insert;
  });
  useEffect(
    () => () => {
      if (target && !target.element.isConnected) target = undefined;
    },
    [],
  );
  return () => {
    if (holder.current) target = { element: holder.current, insert: (expression) => latest.current(expression) };
  };
}

/** Puts an expression into the input that last had the focus, and reports whether one is in sight. */
export function insertExpression(expression: string) {
  if (!target?.element.checkVisibility({ visibilityProperty: true })) return false;
  target.insert(expression);
  return true;
}

export const dragExpression = (transfer: DataTransfer, expression: string) => transfer.setData("text/plain", `{{ ${expression} }}`);

/** Returns the expression that is dropped, or undefined for any other text. */
export const droppedExpression = (transfer: DataTransfer | null) => wholeExpression(transfer?.getData("text/plain"));
