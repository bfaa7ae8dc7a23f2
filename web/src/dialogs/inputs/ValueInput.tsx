import { Group, Input, Stack } from "@mantine/core";
import { IconPaperclip } from "@tabler/icons-react";
import { hasExpression, type Shape, useFields, wholeExpression } from "../bench/fields";
import { isOn, itemsOf, type Slot } from "../bench/slot";
import { Modes, named, optionsOf, Pick } from "./basic";
import { focusNext } from "./focus";
import { AddButton, Quiet, Row, RowButton } from "./layout";
import { Switchable } from "./Switchable";
import { TypedValue, type ValueProps } from "./TypedValue";

const plainText: Shape = { type: "text" };

/** A value of some shape: a plain one, a field, or text with fields. */
export function ValueInput({ shape = plainText, ...props }: Omit<ValueProps, "shape"> & { shape?: Shape }) {
  const Value = shape.collect ? ListValue : shape.type === "boolean" || shape.type === "choice" ? ChosenValue : TypedValue;
  return <Value shape={shape} {...props} />;
}

const yesOrNo = optionsOf({ true: "Yes", false: "No" });

function ChosenValue({ shape, placeholder = "Choose…", ...props }: ValueProps) {
  const boolean = shape.type === "boolean";
  const slot = props.slot.via(
    (value) => (boolean && value != null ? String(isOn(value)) : value),
    (value) => (boolean && value !== undefined ? value === "true" : value),
  );
  const fits = boolean && typeof props.slot.value === "string" ? /^\s*\w+\s*$/.test(props.slot.value) : !hasExpression(props.slot.value);
  return (
    <Switchable {...props} shape={shape} fits={fits} back="Choose from the list">
      <Pick {...props} slot={slot} none={placeholder} options={boolean ? yesOrNo : named(shape.options)} />
    </Switchable>
  );
}

const extents = { entry: "One entry", all: "The whole list" };

/** Entries one by one, or an expression that gives them all. */
function ListValue({ shape, slot, label, description, bare, plain }: ValueProps) {
  const fields = useFields();
  /** A first guess, which the person can change. */
  const holdsAll = (value: unknown, earlier: unknown) => {
    const expression = wholeExpression(value);
    const field = fields.find(({ name }) => name === expression);
    if (expression === undefined) return false;
    return field && field.type !== "json" ? field.collect : !Array.isArray(earlier) || !wholeExpression(earlier[0]);
  };
  const list: Slot = slot.via(
    (value) => (itemsOf(value).length > 0 ? itemsOf(value) : [null]),
    (value) => {
      const items = itemsOf(value);
      return items.length > 1 ? items : items[0] == null ? undefined : shape.lone || holdsAll(items[0], slot.value) ? items[0] : items;
    },
  );
  const entries = itemsOf(list.value).map((_, index) => list.at(index));
  const [first] = itemsOf(slot.value);
  const unsure = !shape.lone && entries.length === 1 && wholeExpression(first) !== undefined;
  function add() {
    list.update((items) => [...itemsOf(items), null]);
    focusNext(list.at(entries.length));
  }
  return (
    <Input.Wrapper labelElement="div" {...(bare ? { flex: 1 } : { label, description })}>
      <Stack gap={4} mt={bare ? 0 : 4}>
        {entries.map((entry, index) => (
          <Row key={entry.path.at(-1)}>
            <ValueInput
              bare
              slot={entry.or(null)}
              shape={{ ...shape, collect: false }}
              plain={plain}
              label={index ? `${label} ${index + 1}` : label}
            />
            {entries.length > 1 && <RowButton label={`Remove entry ${index + 1} of ${label}`} onClick={() => entry.set(undefined)} />}
          </Row>
        ))}
        {entries.at(-1)?.given && (
          <Group justify="space-between" gap={4}>
            <AddButton aria-label={`Add an entry to ${label}`} onClick={add}>
              Add an entry
            </AddButton>
            {unsure && (
              <Modes
                bare
                label={`What the expression of ${label} gives`}
                modes={extents}
                value={Array.isArray(slot.value) ? "entry" : "all"}
                onChange={(extent) => slot.set(extent === "all" ? first : [first])}
              />
            )}
          </Group>
        )}
      </Stack>
    </Input.Wrapper>
  );
}

/** Offers the fields that hold files, for a parameter that has none yet. */
export function FileFields({ slot, shape }: { slot: Slot; shape: Shape }) {
  const files = useFields().filter(({ type, collect }) => type === "file" && (shape.collect || !collect));
  function use(name: string, all?: boolean) {
    const text = `{{ ${name} }}`;
    slot.set(shape.collect && !shape.lone && !all ? [text] : text);
    focusNext(shape.collect ? slot.at(0) : slot, text.length);
  }
  if (slot.given || files.length === 0) return null;
  return (
    <Group gap={4}>
      {files.map(({ name, collect }) => (
        <Quiet key={name} size="compact-xs" leftSection={<IconPaperclip size={14} />} onClick={() => use(name, collect)}>
          Use {name}
        </Quiet>
      ))}
    </Group>
  );
}
