import { Group, Stack, Text } from "@mantine/core";
import { IconPlus } from "@tabler/icons-react";
import { describeShape, type Field, useFields, useNewField } from "../bench/fields";
import type { Slot } from "../bench/slot";
import { type Labelled, Names, named } from "./basic";
import { AddButton, Hint, Offers, Row, RowButton } from "./layout";
import { ValueInput } from "./ValueInput";

/** Several fields. With `canAdd`, a new one can be made in place. */
export function FieldNames({ fields, canAdd, ...props }: Labelled & { fields: Field[]; canAdd?: boolean }) {
  const newField = useNewField();
  const render = (name: string) => {
    const field = fields.find((each) => each.name === name);
    return (
      <Group gap="xs" wrap="nowrap" w="100%">
        {name}
        <Text size="xs" c="dimmed" truncate flex={1} aria-hidden>
          {field?.description}
        </Text>
        <Text size="xs" c="dimmed" aria-hidden>
          {field && describeShape(field)}
        </Text>
      </Group>
    );
  };
  return (
    <Stack gap={6}>
      <Names {...props} options={named(fields.map(({ name }) => name))} render={render} empty="There are no fields yet" />
      {canAdd && <AddButton onClick={() => newField(props.slot.append)}>New field</AddButton>}
    </Stack>
  );
}

/** Gives values to fields. `suggest` gives the first value of one that a result fills. */
export function Fills({ slot, suggest }: { slot: Slot; suggest?: (name: string) => string | null }) {
  const [fields, newField] = [useFields(), useNewField()];
  const add = (name: string) => slot.at(name).set(suggest?.(name) ?? null);
  const free = fields.filter(({ name }) => !slot.keys.includes(name) && name !== "input");
  const offers = free.map((field) => ({ label: field.name, detail: describeShape(field), onPick: () => add(field.name) }));
  return (
    <Stack gap="xs">
      {slot.keys.map((name) => {
        const field = fields.find((each) => each.name === name);
        const value = slot.at(name);
        const shape = { type: "json", ...field, collect: field?.collect && Array.isArray(value.value) };
        return (
          <Row key={name}>
            <div className="dialog-lead">
              <Text className="dialog-code">{name}</Text>
              <Hint>{field ? `${describeShape(field)}${field.collect ? ", added to" : ""}` : "Not a field"}</Hint>
            </div>
            <ValueInput bare label={`Value of ${name}`} slot={value.or(shape.type === "text" && !suggest ? "" : null)} shape={shape} />
            <RowButton label={`Do not fill ${name}`} onClick={() => value.set(undefined)} />
          </Row>
        );
      })}
      <Offers offers={[...offers, { label: "New field", icon: IconPlus, onPick: () => newField(add) }]}>
        <AddButton>Fill a field</AddButton>
      </Offers>
    </Stack>
  );
}
