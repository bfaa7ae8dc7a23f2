import { Group } from "@mantine/core";
import type { ReactNode } from "react";
import type { Slot } from "../bench/slot";
import { Amount } from "../inputs/basic";
import { AddButton, Disclosure, Offers, RowButton, Section } from "../inputs/layout";
import { ValueInput } from "../inputs/ValueInput";
import type { Reach } from "./catalog";

export const ItemsInput = ({ slot }: { slot: Slot }) => (
  <ValueInput slot={slot} label="Items" description="The list in the tool's result" placeholder="{{ result.body.data }}" />
);

/** The form of a `pages`. Its children come first. */
export function Pages({ slot, reach, children }: { slot: Slot; reach: Reach; children?: ReactNode }) {
  const next = slot.at("next");
  const unused = reach.parameters.filter(({ name }) => !next.keys.includes(name));
  return (
    <Disclosure title="Read all pages" opened={slot.given}>
      {children}
      <Section
        title="Next page"
        about="The parameters that change, such as a cursor from {{ result.next }}. The list ends once they are empty."
      >
        {next.keys.map((name) => (
          <Group key={name} wrap="nowrap" align="flex-end" gap="xs">
            <div style={{ flex: 1 }}>
              <ValueInput slot={next.at(name).or(null)} shape={{ type: "json" }} label={`Next ${name}`} placeholder="{{ result.next }}" />
            </div>
            <RowButton label={`Remove next ${name}`} onClick={() => next.at(name).set(undefined)} />
          </Group>
        ))}
        <Offers offers={unused.map(({ name }) => ({ label: name, onPick: () => next.at(name).set(null) }))}>
          <AddButton>Add a parameter that changes</AddButton>
        </Offers>
      </Section>
      <Amount slot={slot.at("max")} label="Most pages" description="Reaching this with pages left is a failure" placeholder="100" />
    </Disclosure>
  );
}
