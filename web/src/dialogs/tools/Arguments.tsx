import { Group, Stack, Text } from "@mantine/core";
import { isRecord } from "@/api";
import type { Shape } from "../bench/fields";
import type { Slot } from "../bench/slot";
import { Modes } from "../inputs/basic";
import { AddButton, AddByName, Disclosure, Hint, RowButton } from "../inputs/layout";
import { Switchable } from "../inputs/Switchable";
import { showAny } from "../inputs/typing";
import { FileFields, ValueInput } from "../inputs/ValueInput";
import { Choices } from "./Choices";
import { describeParameter, type Parameter, withWritten } from "./parameters";

/** `of` names the tool or the trigger, whose service may list a parameter's choices. */
type Props = { slot: Slot; parameters: Parameter[]; open: boolean; of?: string };

/** The form of an action's `with`, or of an object within it. */
export function Arguments({ slot, parameters, open, of, others, prefix = "" }: Props & { others?: Shape; prefix?: string }) {
  return (
    <Stack gap="sm">
      {withWritten(parameters, slot.keys, others).map((parameter) => {
        const value = slot.at(parameter.name);
        const known = parameters.includes(parameter);
        return (
          <Stack gap={4} key={parameter.name}>
            <Group justify="space-between" wrap="nowrap">
              <Heading parameter={parameter} />
              {!known && <RowButton label={`Remove ${parameter.name}`} onClick={() => value.set(undefined)} />}
            </Group>
            <Argument slot={known ? value : value.or(null)} parameter={parameter} label={prefix + parameter.name} />
            {of && parameter.choices && <Choices of={of} given={slot} parameter={parameter} parameters={parameters} />}
          </Stack>
        );
      })}
      {open && (
        <AddByName label={prefix ? "Add a key" : "Add a parameter"} onAdd={(name) => slot.at(name).update((value) => value ?? null)} />
      )}
      {!open && parameters.length === 0 && <Hint>It takes no parameters.</Hint>}
    </Stack>
  );
}

const deciders = { agent: "Agent decides", fixed: "Fixed value" };

/** The form of a binding's `fixed`. */
export function FixedArguments({ slot, parameters, open, of }: Props) {
  return (
    <Stack gap="sm">
      {withWritten(parameters, slot.keys).map((parameter) => {
        const value = slot.at(parameter.name);
        const fixed = value.value !== undefined;
        return (
          <Stack gap={4} key={parameter.name}>
            <Group justify="space-between" wrap="nowrap" align="flex-start">
              <Heading parameter={parameter} />
              <Modes
                bare
                label={`Who decides ${parameter.name}`}
                modes={deciders}
                value={fixed ? "fixed" : "agent"}
                onChange={(mode) => value.set(mode === "fixed" ? (value.was ?? null) : undefined)}
              />
            </Group>
            {fixed && <Argument slot={value.or(null)} parameter={{ ...parameter, default: undefined }} label={`Fixed ${parameter.name}`} />}
            {fixed && of && parameter.choices && <Choices of={of} given={slot} parameter={parameter} parameters={parameters} />}
          </Stack>
        );
      })}
      {open && <AddByName label="Fix another parameter" onAdd={(name) => slot.at(name).update((value) => value ?? null)} />}
    </Stack>
  );
}

function Heading({ parameter }: { parameter: Parameter }) {
  return (
    <div style={{ minWidth: 0 }}>
      <Group gap="xs">
        <Text className="dialog-code">{parameter.name}</Text>
        <Hint>
          {describeParameter(parameter)}
          {parameter.required && ", required"}
        </Hint>
      </Group>
      <Text size="xs" c="dimmed" lineClamp={3} title={parameter.description}>
        {parameter.description}
      </Text>
    </div>
  );
}

type ArgumentProps = { slot: Slot; parameter: Parameter; label: string };

const anyValue = { type: "json" };

function Argument({ slot, parameter, label }: ArgumentProps) {
  const { within, entry } = parameter;
  const form = { bare: true, form: true, slot, label, shape: anyValue, back: "Fill in a form" };
  if (entry) {
    return (
      <Switchable {...form} fits={!slot.given || Array.isArray(slot.value)}>
        <Entries slot={slot} parameter={entry} label={label} />
      </Switchable>
    );
  }
  if (within) {
    // A schema may hold itself, so an object's form unfolds only when it is needed or asked for.
    return (
      <Switchable {...form} fits={!slot.given || isRecord(slot.value)}>
        <Disclosure title={`Keys of ${label}`} opened={slot.given || parameter.required}>
          <Arguments slot={slot} {...within} prefix={`${label}.`} />
        </Disclosure>
      </Switchable>
    );
  }
  const placeholder = parameter.default == null ? undefined : `Default: ${showAny(parameter.default)}`;
  return (
    <>
      <ValueInput bare slot={slot} shape={parameter} label={label} placeholder={placeholder} />
      {parameter.type === "file" && <FileFields slot={slot} shape={parameter} />}
    </>
  );
}

/** A list of objects or of lists. `parameter` is what each has to be. */
function Entries({ slot, parameter, label }: ArgumentProps) {
  const [blank, adding] = parameter.collect ? [[], "Add a row"] : [{}, "Add an entry"];
  return (
    <Stack gap="xs" className="dialog-entries">
      {slot.items.map((item, index) => {
        const name = `${label} ${index + 1}`;
        return (
          <fieldset key={name} className="dialog-box" aria-label={name}>
            <Group className="dialog-box-head" justify="space-between" wrap="nowrap" py={0}>
              <Text className="dialog-code">{name}</Text>
              <RowButton label={`Remove ${name}`} onClick={() => item.set(undefined)} />
            </Group>
            <div>
              {parameter.within && isRecord(item.value) ? (
                <Arguments slot={item.or(blank)} {...parameter.within} prefix={`${name}.`} />
              ) : (
                <Argument slot={item.or(blank)} parameter={parameter} label={parameter.collect ? `${name}, entry` : name} />
              )}
            </div>
          </fieldset>
        );
      })}
      <AddButton aria-label={`${adding} to ${label}`} onClick={() => slot.append(blank)}>
        {adding}
      </AddButton>
    </Stack>
  );
}
