import { Badge, Button, Drawer, Group, Menu, TextInput } from "@mantine/core";
import { IconDownload, IconSearchOff, IconUser } from "@tabler/icons-react";
import { useState } from "react";
import { address, isRecord, type Schema, usePages } from "@/api";
import {
  Aside,
  EmptyState,
  formatTime,
  Listing,
  PageHeader,
  placeOf,
  SelectFilter,
  Subject,
  TextFilter,
  useFilters,
  Values,
  visible,
} from "@/ui";

type AuditEntry = Schema<"StoreDeed">;

const areas = {
  request: "Approvals and answers",
  allowance: "Allowances",
  run: "Runs",
  event: "Events",
  conversation: "Conversations",
  workflow: "Workflows",
  design: "Design chat",
  session: "Sign-ins",
  link: "Sign-in links",
  user: "Users",
  token: "Tokens",
  secret: "Secrets",
  deputy: "Deputies",
  model: "Models",
  service: "Services",
  account: "Accounts",
  gateway: "Gateways",
  skill: "Skills",
  knowledge: "Knowledge",
  bucket: "Buckets",
  agent: "Library agents",
  data: "Backups and moves",
};

const formats = [
  ["csv", "CSV, for a spreadsheet"],
  ["jsonl", "JSON Lines"],
] as const;

/** Returns the moment at which a day, or a later one, starts where the user is. */
function startOf(day?: string, daysLater = 0) {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + daysLater);
  return start.getFullYear() >= 1970 ? start.toISOString() : undefined;
}

const colorOf = (action: string) =>
  /\.(deny|refuse|remove|delete|revoke)/.test(action) ? "red" : /\.(approve|publish)$/.test(action) ? "green" : "gray";

/** A request's id says little, so its line names the call. */
function about({ subject, detail }: AuditEntry) {
  const call =
    isRecord(detail) && detail.workflow
      ? [detail.workflow, detail.tool ?? placeOf(String(detail.step ?? ""))].filter(Boolean).join(": ")
      : "";
  return call || subject || "Details";
}

export default function AuditPage() {
  const [{ actor, action, subject, since = "", until = "" }, setFilter] = useFilters();
  const query = { actor: actor?.trim(), action, subject: subject?.trim(), since: startOf(since), until: startOf(until, 1) };
  const list = usePages("GET /audit", { query }, (page) => page.entries);
  const [shown, show] = useState<AuditEntry>();
  const day = (name: string, label: string, value: string) => (
    <TextInput
      type="date"
      aria-label={label}
      leftSection={<Aside>{label}</Aside>}
      leftSectionWidth={52}
      defaultValue={value}
      onChange={(event) => setFilter(name, event.target.value)}
    />
  );
  return (
    <>
      <PageHeader title="Audit log" description="Who did what, and when. An export holds every line that the filters select.">
        <Menu position="bottom-end" shadow="md">
          <Menu.Target>
            <Button variant="default" leftSection={<IconDownload size={16} />}>
              Export
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {formats.map(([format, label]) => (
              <Menu.Item key={format} component="a" download href={address("GET /audit/export", { query: { ...query, format } })}>
                {label}
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      </PageHeader>
      <Group gap="xs" mb="md">
        <TextFilter name="actor" hint="User" leftSection={<IconUser size={16} />} flex="1 1 160px" />
        <SelectFilter name="action" hint="Action" unset="Any action" labels={areas} maw={{ sm: 210 }} />
        <TextFilter name="subject" hint="Exact subject" flex="1 1 160px" />
        {day("since", "From", since)}
        {day("until", "Until", until)}
      </Group>
      <Listing
        {...list}
        label="Audit log"
        nameOf={({ id }) => id}
        columns={[
          { head: "When", w: 220, minor: true, cell: ({ at }) => <Aside>{formatTime(at)}</Aside> },
          {
            head: "Who",
            cell: ({ actor, at }) => (
              <>
                {actor || "–"}
                <Aside size="xs" hiddenFrom="md">
                  {formatTime(at)}
                </Aside>
              </>
            ),
          },
          {
            head: "Action",
            w: "55%",
            cell: (entry) => (
              <>
                <Subject
                  name={about(entry)}
                  onClick={() => show(entry)}
                  badges={
                    <Badge color={colorOf(entry.action)} style={{ order: -1 }}>
                      {entry.action}
                    </Badge>
                  }
                />
                {entry.summary && (
                  <Aside size="xs" className="value-text">
                    {visible(entry.summary)}
                  </Aside>
                )}
              </>
            ),
          },
        ]}
        empty={
          <EmptyState icon={IconSearchOff} title="No line matches">
            A user and a subject are matched by their whole name.
          </EmptyState>
        }
      />
      {shown && (
        <Drawer opened position="right" size="lg" title={shown.action} onClose={() => show(undefined)}>
          <Values values={{ when: formatTime(shown.at), who: shown.actor, subject: shown.subject }} />
          {shown.detail != null && <Values values={isRecord(shown.detail) ? shown.detail : { detail: shown.detail }} />}
        </Drawer>
      )}
    </>
  );
}
