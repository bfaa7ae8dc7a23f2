import { TagsInput } from "@mantine/core";
import { hasExpression, useChoices } from "../bench/fields";
import { type Labelled, useLabel } from "./basic";
import { Switchable } from "./Switchable";

/** Users and groups. With `computed`, an expression may name them too. */
export function People({ computed, ...props }: Labelled & { computed?: boolean }) {
  const { slot } = props;
  const heading = useLabel({ ...props, placeholder: slot.names.length > 0 ? undefined : props.placeholder });
  function change(typed: string[]) {
    const names = typed.flatMap((name) => (hasExpression(name) ? name : name.split(",").map((part) => part.trim()))).filter(Boolean);
    // Alone, an expression may give a list of names.
    if (names.length === 1 && hasExpression(names[0])) slot.set(names[0]);
    else slot.setNames([...new Set(names)]);
  }
  const names = <TagsInput {...heading} data={useChoices()?.people} limit={50} splitChars={[]} value={slot.names} onChange={change} />;
  if (!computed) return names;
  return (
    <Switchable {...props} shape={{ type: "text" }} fits={!hasExpression(slot.value)} back="Choose people">
      {names}
    </Switchable>
  );
}
