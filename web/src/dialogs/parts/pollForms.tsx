import { NativeSelect } from "@mantine/core";
import type { Slot } from "../bench/slot";
import { Amount, Duration, optionsOf, Pick, useLabel } from "../inputs/basic";
import { Columns, Disclosure, Hint, Section } from "../inputs/layout";
import { ValueInput } from "../inputs/ValueInput";
import { Account } from "../tools/Account";
import { Arguments } from "../tools/Arguments";
import { ChosenTool } from "../tools/ChosenTool";
import { serviceOf, useCatalog } from "../tools/catalog";
import { ItemsInput, Pages } from "../tools/Pages";

/** What was given for a parameter stays if the new choice has it too. */
function keepOnly(given: Slot, parameters: { name: string }[]) {
  if (given.given) given.unset(...given.keys.filter((key) => !parameters.some(({ name }) => name === key)));
}

export function AppEvent({ trigger }: { trigger: Slot }) {
  const { services, loading } = useCatalog();
  const on = trigger.at("on").text.trim();
  const offered = services.flatMap(({ triggers = [] }) => triggers);
  const chosen = offered.find(({ name }) => name === on);
  const groups = services.flatMap(({ name, triggers }) => (triggers ? [{ group: name, items: triggers.map(({ name }) => name) }] : []));
  const none = !loading && offered.length === 0 ? "No connected app offers one. An admin connects apps under Connections." : undefined;

  function choose(name: string) {
    keepOnly(trigger.at("with"), offered.find((each) => each.name === name)?.form.parameters ?? []);
    trigger.at("on").set(name || undefined);
  }
  return (
    <>
      <NativeSelect
        {...useLabel({ slot: trigger.at("on"), label: "Event", description: chosen?.description ?? none })}
        data={[{ value: "", label: "Choose an event…" }, ...(on && !chosen ? [on] : []), ...groups]}
        value={on}
        onChange={(event) => choose(event.currentTarget.value)}
      />
      {on && (
        <>
          <Account service={serviceOf(on)} />
          <Arguments of={on} slot={trigger.at("with")} parameters={chosen?.form.parameters ?? []} open={chosen?.form.open ?? true} />
          <Columns>
            <Duration slot={trigger.at("every")} label="Look every" placeholder={chosen?.every} />
            <Amount slot={trigger.at("max_pages")} label="Most pages" description="That one poll reads" placeholder="100" />
          </Columns>
          <Hint>What is there when you publish starts no run.</Hint>
        </>
      )}
    </>
  );
}

const orders = optionsOf({ newest_first: "Newest first", oldest_first: "Oldest first" });

export function Poll({ trigger }: { trigger: Slot }) {
  const catalog = useCatalog();
  const reach = catalog.reach(trigger.at("action").text.trim());
  const pagedItems = trigger.at("pages", "items");

  function choose(name: string) {
    keepOnly(trigger.at("with"), catalog.reach(name).parameters);
    trigger.at("action").set(name);
  }
  const expression = (key: string, label: string, description: string, placeholder: string) => (
    <ValueInput slot={trigger.at(key)} {...{ label, description, placeholder }} />
  );
  return (
    <>
      <ChosenTool reach={reach} question="Which tool lists the items?" offer="reading" onPick={choose} />
      {reach.name && (
        <>
          <Account service={serviceOf(reach.name)} />
          <Section title="Parameters" about="To ask only for what is new, use {{ since }}: a time shortly before the last poll.">
            <Arguments of={reach.name} slot={trigger.at("with")} parameters={reach.parameters} open={reach.open} />
          </Section>
          <Columns>
            <ItemsInput slot={pagedItems.given ? pagedItems : trigger.at("items")} />
            {expression("key", "Key of an item", "Each new key starts one run", "{{ item.id }}")}
          </Columns>
          <Columns>
            <Duration slot={trigger.at("every")} label="Look every" placeholder="1m" />
            <Pick
              slot={trigger.at("order")}
              label="Order of the list"
              description="Newest first saves reading old pages"
              none="Not known"
              options={orders}
            />
          </Columns>
          <Pages slot={trigger.at("pages")} reach={reach} />
          <Disclosure title="Dates and cursors" opened={trigger.at("at").given || trigger.at("cursor").given}>
            {expression("at", "Date of an item", "One from before the first poll starts no run", "{{ item.created_at }}")}
            {expression("cursor", "Cursor", "The next poll's parameters read it as {{ cursor }}", "{{ result.body.sync_token }}")}
          </Disclosure>
          <Hint>What is there when you publish starts no run.</Hint>
        </>
      )}
    </>
  );
}
