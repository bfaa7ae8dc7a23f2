import { type DragEvent, type FocusEvent, type ReactNode, useRef, useState } from "react";
import { FieldMenu } from "./FieldMenu";
import { focusNext, useWantedFocus } from "./focus";
import { TypedValue, type ValueProps } from "./TypedValue";
import { droppedExpression, useTarget } from "./target";

type Props = ValueProps & {
  /** Whether the children can show the value. */
  fits: boolean;
  /** The menu's words for going back to them. */
  back: string;
  /** They are a form, whose inputs take expressions themselves. */
  form?: boolean;
  children: ReactNode;
};

/** An input that fits a kind of value, or in its place an expression. What it held comes back with it. */
export function Switchable({ fits, back, form, children, ...props }: Props) {
  const { slot, label, plain, bare } = props;
  const [typed, setTyped] = useState<{ earlier?: unknown }>();
  if (!fits && !typed) setTyped({});
  const holder = useRef<HTMLDivElement>(null);
  const becomeTarget = useTarget(holder, replace);
  useWantedFocus(slot, holder);

  function replace(expression: string) {
    const text = `{{ ${expression} }}`;
    setTyped({ earlier: slot.value });
    slot.set(text);
    focusNext(slot, expression ? text.length : "{{ ".length);
  }
  function restore() {
    if (!fits) slot.set(typed?.earlier);
    setTyped(undefined);
    focusNext(slot);
  }
  if (typed) return <TypedValue {...props} back={{ label: back, onPick: restore }} />;

  const receiving = !plain &&
    !form && {
      onFocus: (event: FocusEvent) => holder.current?.contains(event.target) && becomeTarget(),
      onDragOver: (event: DragEvent) => event.preventDefault(),
      onDrop(event: DragEvent) {
        const expression = droppedExpression(event.dataTransfer);
        event.preventDefault();
        if (expression) replace(expression);
      },
    };
  return (
    <div ref={holder} className="dialog-switchable" data-form={form || undefined} style={bare ? { flex: 1 } : undefined} {...receiving}>
      {children}
      {!plain && <FieldMenu slot={slot} label={label} onPick={replace} />}
    </div>
  );
}
