import { Code, Group, Radio, Text } from "@mantine/core";
import { useBench } from "../bench/bench";
import { useFields } from "../bench/fields";
import { isOn } from "../bench/slot";
import { Frame } from "../Frame";
import { Pick, Prose } from "../inputs/basic";
import { FieldNames } from "../inputs/fields";
import { Section } from "../inputs/layout";
import { People } from "../inputs/People";
import { ValueInput } from "../inputs/ValueInput";
import { SamplePanel } from "../samples/SamplePanel";
import { stepOptions } from "../steps/paths";
import { triggers, triggerType } from "../triggers";
import { triggerForms } from "./triggerForms";

export function TriggerDialog() {
  const { slot, root } = useBench();
  const trigger = slot.long("type");
  const type = trigger.at("type").word || "manual";
  const { icon, about } = triggers[triggerType(type)];
  const { keys, Form, formless, words } = triggerForms[triggerType(type)];
  const fields = useFields();
  const brought = fields.filter(({ declared }) => !declared).map(({ name }) => name);
  const steps = stepOptions(root.at("steps"));

  /** Another type's keys go, and come back with it. */
  function change(to: string) {
    trigger.unset(...keys);
    trigger.at("type").choose(to, "manual");
    for (const key of triggerForms[triggerType(to)].keys) trigger.at(key).set(trigger.at(key).was);
  }
  return (
    <Frame label="Trigger" icon={icon} color="pawl" about={about} aside={<SamplePanel />}>
      <Radio.Group aria-label="Type" value={type} onChange={change}>
        <div className="dialog-tiles" data-many>
          {Object.entries(triggers).map(([value, { label, icon: Icon }]) => (
            <Radio.Card key={value} value={value} unstyled className="dialog-tile">
              <Icon size={18} />
              <Text span display="block" size="sm" fw={500}>
                {label}
              </Text>
            </Radio.Card>
          ))}
        </div>
      </Radio.Group>
      {Form && <Form trigger={trigger} />}
      {brought.length > 0 && (
        <Group gap={6}>
          <Text size="sm">It fills</Text>
          {brought.map((field) => (
            <Code key={field}>{field}</Code>
          ))}
        </Group>
      )}
      {(!formless || trigger.at("form").given) && (
        <FieldNames
          canAdd
          slot={trigger.at("form")}
          fields={fields.filter(({ declared }) => declared)}
          label="Form"
          description={words?.form ?? "What someone fills in who starts a run by hand"}
        />
      )}
      {(!isOn(trigger.at("public").value) || trigger.at("by").given) && (
        <People
          slot={trigger.at("by")}
          label="Who may start it"
          description={`Users or groups. It is hidden from all others but developers${words?.closed ?? ""}`}
          placeholder={words?.anyone ?? "By hand, only developers"}
        />
      )}
      <Section title="Filters" about="An event that does not pass is kept as a discarded run.">
        <ValueInput
          slot={trigger.at("when")}
          label="Only when"
          description="An expression that has to be true"
          placeholder={words?.when ?? "{{ amount > 0 }}"}
        />
        <Prose
          slot={trigger.at("responsibility")}
          label="Responsibility"
          description="A model discards what this sentence does not cover"
          placeholder="Customer mail about an order"
        />
      </Section>
      {steps.length > 0 && (
        <Pick
          slot={trigger.at("next")}
          label="First step"
          options={steps}
          onPick={(id) => trigger.at("next").choose(id, steps[0]?.value)}
        />
      )}
    </Frame>
  );
}
