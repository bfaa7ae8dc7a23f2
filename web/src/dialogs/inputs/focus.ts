import { type RefObject, useLayoutEffect } from "react";
import { type Slot, same } from "../bench/slot";

let wanted: { slot: Slot; cursor?: number } | undefined;

/** Has the input of a slot take the focus once it is drawn. A change may well replace one kind of input with another. */
export function focusNext(slot: Slot, cursor?: number) {
  wanted = { slot, cursor };
}

/** Takes the focus for an input, or the first control within an element, if `focusNext` has asked for that. */
export function useWantedFocus(slot: Slot, holder: RefObject<HTMLElement | null>) {
  useLayoutEffect(() => {
    if (!wanted || !holder.current || !same(wanted.slot.path, slot.path)) return;
    const { cursor } = wanted;
    const input = holder.current.querySelector<HTMLElement>("textarea, select, input:not([type=hidden]), button") ?? holder.current;
    wanted = undefined;
    if (input instanceof HTMLTextAreaElement && cursor !== undefined) input.setSelectionRange(cursor, cursor);
    input.focus();
  });
}
