import { Code, Group } from "@mantine/core";
import { IconChevronDown } from "@tabler/icons-react";
import { type ComponentType, useState } from "react";
import { useApi } from "@/api";
import { useDraft } from "@/draft";
import { cronInWords } from "@/workflows/cron";
import { useFaulty } from "../bench/bench";
import type { Slot } from "../bench/slot";
import { Duration, Line, Modes, Names, named, Pick, Word } from "../inputs/basic";
import { Columns, Hint, Offers, Quiet } from "../inputs/layout";
import { ValueInput } from "../inputs/ValueInput";
import { useCatalog } from "../tools/catalog";
import type { TriggerType } from "../triggers";
import { ChatTrigger } from "./ChatTrigger";
import { AppEvent, Poll } from "./pollForms";
import { WebhookProof } from "./WebhookProof";

type TriggerForm = {
  /** The type's own, which go when another type is chosen. */
  keys: string[];
  Form?: ComponentType<{ trigger: Slot }>;
  /** It takes no `form`. */
  formless?: boolean;
  /** In place of the usual ones: what `form` is for, an example of `when`, who may start it without `by`, and what else `by` does. */
  words?: { form?: string; when?: string; anyone?: string; closed?: string };
};

/** What the trigger's dialog shows for each type, above what all types have. */
export const triggerForms: Record<TriggerType, TriggerForm> = {
  manual: { keys: [], words: { anyone: "Any requester" } },
  form: {
    keys: [],
    Form: PublicForm,
    words: { form: "What the public page asks for", anyone: "Anyone", closed: ", and has no public page" },
  },
  chat: {
    keys: ["history", "public", "origins", "via"],
    Form: ChatTrigger,
    formless: true,
    words: { anyone: "Any requester", when: "{{ len(message) > 1 }}" },
  },
  email: { keys: ["account", "folder"], Form: Mailbox, words: { when: '{{ from endsWith "@example.com" }}' } },
  webhook: {
    keys: ["verify", "secret", "old_secret", "methods", "hold", "key", "reset"],
    Form: Webhook,
    words: { form: "Each is filled from the payload's key of that name" },
  },
  schedule: { keys: ["cron", "every", "timezone", "missed", "overlap"], Form: Schedule },
  app: { keys: ["on", "with", "every", "max_pages"], Form: AppEvent, words: { when: "{{ item.total > 100 }}" } },
  poll: {
    keys: ["action", "with", "items", "key", "every", "order", "pages", "at", "cursor"],
    Form: Poll,
    words: { when: "{{ item.total > 100 }}" },
  },
  failure: { keys: ["workflows"], Form: Failure, words: { when: "{{ failure.status >= 500 }}" } },
};

function Address({ under }: { under: string }) {
  const { name } = useDraft();
  return (
    <Hint>
      Once published, it is at <Code>{`${location.origin}/${under}/${encodeURIComponent(name)}`}</Code>
    </Hint>
  );
}

function PublicForm({ trigger }: { trigger: Slot }) {
  return trigger.at("by").names.length === 0 && <Address under="forms" />;
}

function Webhook({ trigger }: { trigger: Slot }) {
  return (
    <>
      <Address under="hooks" />
      <WebhookProof trigger={trigger} />
      <Columns>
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
      <Duration
        slot={trigger.at("hold")}
        label="Hold the caller for"
        description="How long it waits for a Respond step, up to 10 minutes"
        placeholder="30s"
      />
    </>
  );
}

function Failure({ trigger }: { trigger: Slot }) {
  const { name } = useDraft();
  const others = useApi("GET /workflows", { query: { limit: 1000 } }).data?.workflows.filter(({ id }) => id !== name);
  return (
    <Names
      slot={trigger.at("workflows")}
      label="Workflows"
      description="Those whose failures start a run. Test runs start none."
      placeholder={trigger.at("workflows").given ? undefined : "All others"}
      options={named(others?.map(({ id }) => id))}
      empty="There is no other workflow"
    />
  );
}

function Mailbox({ trigger }: { trigger: Slot }) {
  const accounts = useCatalog().services.find(({ name }) => name === "mail")?.accounts ?? [];
  const description =
    accounts.length > 0 ? "The mailbox to watch" : "Publishing needs a mail account, which an admin adds under Connections";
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
