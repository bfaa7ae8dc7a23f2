import { Code, Group, Radio, Text } from "@mantine/core";
import { type Icon, IconChevronDown, IconClock, IconForms, IconHandClick, IconMail, IconWebhook } from "@tabler/icons-react";
import { useState } from "react";
import { useDraft } from "@/draft";
import { cronInWords } from "@/workflows/cron";
import { useBench, useFaulty } from "../bench/bench";
import { useFields } from "../bench/fields";
import { get, type Slot } from "../bench/slot";
import { Frame } from "../Frame";
import { Duration, Line, Modes, named, Pick, Prose, Word } from "../inputs/basic";
import { FieldNames } from "../inputs/fields";
import { Columns, Hint, Offers, Quiet, Section } from "../inputs/layout";
import { People } from "../inputs/People";
import { ValueInput } from "../inputs/ValueInput";
import { stepOptions } from "../steps/paths";
import { useCatalog } from "../tools/catalog";

type Type = { label: string; icon: Icon; about: string; keys: string[]; form: string };

const byHand = "What someone fills in who starts a run by hand";
const manual: Type = { label: "By hand", icon: IconHandClick, about: "A person starts each run", keys: [], form: byHand };

const types: Record<string, Type> = {
  manual,
  form: {
    label: "Public form",
    icon: IconForms,
    about: "Anyone with the link starts a run",
    keys: [],
    form: "What the public page asks for",
  },
  email: { label: "Email", icon: IconMail, about: "Each new mail starts a run", keys: ["account", "folder"], form: byHand },
  webhook: {
    label: "Webhook",
    icon: IconWebhook,
    about: "Another system starts a run",
    keys: ["secret", "key", "reset"],
    form: "Each is filled from the payload's key of that name",
  },
  schedule: {
    label: "Schedule",
    icon: IconClock,
    about: "Runs start at set times",
    keys: ["cron", "every", "timezone", "missed", "overlap"],
    form: byHand,
  },
};

export function TriggerDialog() {
  const { slot, root } = useBench();
  const trigger = slot.long("type");
  const type = trigger.at("type").word || "manual";
  const { icon, about, keys, form } = (get(types, type) as Type | undefined) ?? manual;
  const fields = useFields();
  const brought = fields.filter(({ declared }) => !declared).map(({ name }) => name);
  const steps = stepOptions(root.at("steps"));
  const { name } = useDraft();

  /** Another type's keys go, and come back with it. */
  function change(to: string) {
    trigger.unset(...keys);
    trigger.at("type").choose(to, "manual");
    for (const key of types[to]?.keys ?? []) trigger.at(key).set(trigger.at(key).was);
  }
  return (
    <Frame label="Trigger" icon={icon} color="pawl" about={about}>
      <Radio.Group aria-label="Type" value={type} onChange={change}>
        <div className="dialog-tiles">
          {Object.entries(types).map(([value, { label, icon: Icon }]) => (
            <Radio.Card key={value} value={value} unstyled className="dialog-tile">
              <Icon size={18} />
              <Text span display="block" size="sm" fw={500}>
                {label}
              </Text>
            </Radio.Card>
          ))}
        </div>
      </Radio.Group>
      {((type === "form" && trigger.at("by").names.length === 0) || type === "webhook") && (
        <Hint>
          Once published, it is at <Code>{`${location.origin}/${type === "form" ? "forms" : "hooks"}/${encodeURIComponent(name)}`}</Code>
        </Hint>
      )}
      {type === "email" && <Mailbox trigger={trigger} />}
      {type === "webhook" && (
        <Columns>
          <Line code slot={trigger.at("secret")} label="Secret" description="The name of a stored secret, not its value" />
          <ValueInput
            slot={trigger.at("key")}
            label="Key of an event"
            description="Events with the same key start one run"
            placeholder="{{ payload.id }}"
          />
          <ValueInput
            slot={trigger.at("reset")}
            label="Reset when"
            description="Such an event frees its key for the next one"
            placeholder='{{ payload.state == "resolved" }}'
          />
        </Columns>
      )}
      {type === "schedule" && <Schedule trigger={trigger} />}
      {brought.length > 0 && (
        <Group gap={6}>
          <Text size="sm">It fills</Text>
          {brought.map((field) => (
            <Code key={field}>{field}</Code>
          ))}
        </Group>
      )}
      <FieldNames canAdd slot={trigger.at("form")} fields={fields.filter(({ declared }) => declared)} label="Form" description={form} />
      <People
        slot={trigger.at("by")}
        label="Who may start it"
        description={`Users or groups. It is hidden from all others but developers${type === "form" ? ", and has no public page" : ""}`}
        placeholder={{ manual: "Any requester", form: "Anyone" }[type] ?? "By hand, only developers"}
      />
      <Section title="Filters" about="An event that does not pass is kept as a discarded run.">
        <ValueInput
          slot={trigger.at("when")}
          label="Only when"
          description="An expression that has to be true"
          placeholder={type === "email" ? '{{ from endsWith "@example.com" }}' : "{{ amount > 0 }}"}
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

function Mailbox({ trigger }: { trigger: Slot }) {
  const accounts = useCatalog().services.find(({ name }) => name === "mail")?.accounts ?? [];
  const description = accounts.length > 0 ? "The mailbox to watch" : "Publishing needs a mail account in pawl.yaml";
  return (
    <Columns>
      <Pick slot={trigger.at("account")} label="Account" description={description} none="Default account" options={named(accounts)} />
      <Line slot={trigger.at("folder")} label="Folder" description="The one in which new mail counts" placeholder="INBOX" />
    </Columns>
  );
}

const zones = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

const calendars = {
  "Every hour": "0 * * * *",
  "Every day at 9:00": "0 9 * * *",
  "Weekdays at 9:00": "0 9 * * 1-5",
  "Mondays at 9:00": "0 9 * * 1",
  "The first of each month at 9:00": "0 9 1 * *",
};

function Schedule({ trigger }: { trigger: Slot }) {
  const [mode, setMode] = useState(trigger.at("cron").given ? "cron" : "every");
  const [line, timezone] = [trigger.at("cron").text, trigger.at("timezone").text || "UTC"];
  const refused = useFaulty(trigger.at("cron"));
  function change(to: string) {
    setMode(to);
    trigger.unset(mode);
    trigger.at(to).set(trigger.at(to).was);
  }
  return (
    <>
      <Group justify="space-between" align="flex-end">
        <Modes label="Runs start" modes={{ every: "At an interval", cron: "By the calendar" }} value={mode} onChange={change} />
        {mode === "cron" && (
          <Offers
            offers={Object.entries(calendars).map(([label, cron]) => ({ label, detail: cron, onPick: () => trigger.at("cron").set(cron) }))}
          >
            <Quiet rightSection={<IconChevronDown size={14} />}>Common times</Quiet>
          </Offers>
        )}
      </Group>
      <Columns>
        {mode === "every" ? (
          <Duration slot={trigger.at("every")} label="Every" placeholder="15m" />
        ) : (
          <Line
            code
            slot={trigger.at("cron")}
            label="Cron expression"
            description="Minute, hour, day, month and weekday"
            placeholder="0 9 * * 1-5"
          />
        )}
        <Line slot={trigger.at("timezone")} label="Time zone" description="Where the times hold" placeholder="UTC" suggestions={zones} />
      </Columns>
      {mode === "cron" && line && !refused && <Hint>{cronInWords({ line, timezone })}</Hint>}
      <Columns>
        <Word slot={trigger.at("missed")} label="If times were missed" words={{ once: "Catch up with one run", skip: "Skip them" }} />
        <Word
          slot={trigger.at("overlap")}
          label="If the last run is still going"
          words={{ skip: "Skip this time", allow: "Start another" }}
        />
      </Columns>
    </>
  );
}
