import { Group, Stack } from "@mantine/core";
import { useBench } from "../bench/bench";
import { Hint, Section } from "../inputs/layout";
import { ResultFills } from "../samples/ResultFills";
import { Account } from "../tools/Account";
import { ApprovalSwitch, asks, Policy, Unapproved } from "../tools/Approval";
import { Arguments } from "../tools/Arguments";
import { ChosenTool } from "../tools/ChosenTool";
import { serviceOf, useCatalog } from "../tools/catalog";
import { ItemsInput, Pages } from "../tools/Pages";
import { Limits } from "../tools/Tests";
import { Verify } from "../tools/Verify";
import { Next, Target } from "./paths";
import { Tiles } from "./Tiles";

export function ActionForm() {
  const { slot } = useBench();
  const filled = slot.at("result").keys;
  return (
    <Tiles
      first="Work"
      tiles={[
        {
          name: "Work",
          summary: slot.at("action").text || "No tool yet",
          keys: ["action", "with", "pages", "limits", "approval", "verify"],
          body: <Work />,
        },
        { name: "Output", summary: filled.join(", ") || "No fields", keys: ["result", "next", "label", "on_deny"], body: <Output /> },
      ]}
    />
  );
}

function Work() {
  const { slot } = useBench();
  const catalog = useCatalog();
  const reach = catalog.reach(slot.at("action").text.trim());
  const approval = { slot: slot.at("approval"), reach };

  /** What was given for a parameter stays if the other tool has it too. A waived approval does not carry over. */
  function choose(name: string) {
    if (name === reach.name) return;
    const kept = catalog.reach(name).parameters.map((parameter) => parameter.name);
    for (const map of [slot.at("with"), slot.at("limits")]) if (map.given) map.unset(...map.keys.filter((key) => !kept.includes(key)));
    slot.unset("pages", "verify");
    if (!asks(approval)) slot.unset("approval");
    slot.at("action").set(name);
  }
  return (
    <>
      <ChosenTool reach={reach} question="Which tool does this step call?" offer="one" onPick={choose} />
      {reach.name && (
        <>
          <Account service={serviceOf(reach.name)} />
          <Section title="Parameters" about="Each takes a plain value, a field, or text with fields.">
            <Arguments of={reach.name} slot={slot.at("with")} parameters={reach.parameters} open={reach.open} />
          </Section>
          {(reach.tool?.read_only || slot.at("pages").given) && (
            <Pages slot={slot.at("pages")} reach={reach}>
              <Hint>The items of all pages are then result.items.</Hint>
              <ItemsInput slot={slot.at("pages", "items")} />
            </Pages>
          )}
          <Limits slot={slot.at("limits")} reach={reach} />
          <Stack gap="sm">
            <Group justify="space-between">
              <ApprovalSwitch {...approval} description="The run waits until a person has approved the exact arguments." />
              <Unapproved {...approval} />
            </Group>
            <Policy {...approval} />
          </Stack>
          <Verify slot={slot.at("verify")} reach={reach} />
        </>
      )}
    </>
  );
}

function Output() {
  const { slot, path, root } = useBench();
  const looped = root.at(...path.slice(0, -2), "for_each").given && path.length > 2;
  return (
    <>
      <Section
        title="Result"
        about="Click a value of the sample result, or drag it here, to keep it in a field. Later steps read the fields."
      >
        <ResultFills slot={slot.at("result")} />
        {looped && (
          <Hint>
            {'To have a row for each item after the loop, fill a new JSON field that collects, as with {"Total": {{ result }} }.'}
          </Hint>
        )}
      </Section>
      <Next />
      {path.at(-2) !== "tasks" && <Target slot={slot.at("on_deny")} label="If it is denied" unset="Stop as denied" />}
    </>
  );
}
