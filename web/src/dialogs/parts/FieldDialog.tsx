import { Stack, TagsInput } from "@mantine/core";
import { IconVariable } from "@tabler/icons-react";
import { useBench, useFaulty } from "../bench/bench";
import { typeLabels } from "../bench/fields";
import { isOn } from "../bench/slot";
import { Frame } from "../Frame";
import { Flag, Modes, OwnName, optionsOf, Pick, Prose } from "../inputs/basic";
import { Columns } from "../inputs/layout";
import { SchemaInput } from "../inputs/SchemaInput";
import { ValueInput } from "../inputs/ValueInput";

/** A field, or a flow's parameter, which is written as one. */
export function FieldDialog() {
  const { slot, path, fresh } = useBench();
  const parameter = path.at(-2) === "params";
  const field = slot.long("type");
  const [options, collect, fallback] = [field.at("options"), field.at("collect"), field.at("default")];
  const shape = { type: field.at("type").word, options: options.names, collect: isOn(collect.value) };
  const faultyOptions = useFaulty(options);

  /** What belongs to one type goes, and comes back with it. */
  function change(type: string) {
    const back = type === String(field.at("type").was).toLowerCase();
    field.at("type").set(type);
    for (const key of ["options", "schema", "default"]) field.at(key).set(back ? field.at(key).was : undefined);
  }
  function setCollect(on: boolean) {
    collect.choose(on, false);
    if (fallback.given && shape.type !== "json") fallback.update((value) => (on ? [value].flat() : [value].flat()[0]));
  }
  const noun = parameter ? "parameter" : "field";
  return (
    <Frame
      narrow
      icon={IconVariable}
      label={fresh ? `New ${noun}` : parameter ? "Parameter" : "Field"}
      about={parameter ? "A value that the flow's caller gives" : "Holds a value that steps fill and read"}
    >
      <Columns>
        <OwnName description={fresh ? "Letters, digits and _" : "Its uses follow a new name"} />
        <Pick
          slot={field.at("type")}
          label="Type"
          description="What it can hold"
          none={shape.type ? undefined : "Choose…"}
          options={optionsOf(typeLabels)}
          onPick={change}
        />
      </Columns>
      {shape.type === "choice" && (
        <TagsInput
          label="Options"
          description="Press Enter after each"
          error={faultyOptions}
          value={options.names}
          onChange={options.setNames}
        />
      )}
      {shape.type === "json" && <SchemaInput slot={field.at("schema")} label="JSON Schema" description="Without one, any JSON fits" />}
      <Prose slot={field.at("description")} label="Description" description="For people, and for the agents that read or fill it" />
      <Modes
        label={parameter ? "It takes" : "When it is filled again"}
        modes={parameter ? { replace: "One value", collect: "A list" } : { replace: "Replace", collect: "Collect" }}
        value={shape.collect ? "collect" : "replace"}
        onChange={(mode) => setCollect(mode === "collect")}
      />
      {(shape.type !== "file" || fallback.given) && (
        <ValueInput slot={fallback} shape={shape} plain label="Default" description="Its value until it gets another" placeholder="None" />
      )}
      <Stack gap="sm">
        <Flag
          slot={field.at("optional")}
          label="Optional"
          description={parameter ? "It may be left out, unless the flow is strict." : "It may be read while it is empty."}
        />
        <Flag slot={field.at("external")} label="External" description="Its content comes from outside, so agents treat it as data." />
      </Stack>
    </Frame>
  );
}
