import { Badge, Group, Tooltip } from "@mantine/core";
import type { Schema } from "@/api";
import { triggers } from "@/dialogs/triggers";

export type Listed = Schema<"ListedWorkflow">;

export const builderOf = (name: string) => `/workflows/${encodeURIComponent(name)}`;

export const statuses = {
  draft: { label: "Draft", color: "gray" },
  published: { label: "Published", color: "green" },
  modified: { label: "Modified", color: "yellow" },
  generating: { label: "Generating", color: "blue" },
  failed: { label: "Failed", color: "red" },
} satisfies Record<Listed["status"], unknown>;

export function WorkflowStatus({ workflow, listed }: { workflow: Listed; listed?: boolean }) {
  const { status, version, active, changed_tools, outdated } = workflow;
  return (
    <Group gap={4}>
      <Badge color={statuses[status].color}>{statuses[status].label}</Badge>
      {version != null && !active && <Badge color="orange">Deactivated</Badge>}
      {changed_tools && (
        <Tooltip multiline maw={360} label={`Its tools have changed. ${changed_tools.join(" ")}`}>
          <Badge color="red">Publish again</Badge>
        </Tooltip>
      )}
      {listed && outdated && (
        <Tooltip multiline maw={360} label={outdated.map(({ message }) => message).join(" ")}>
          <Badge color="blue">Outdated</Badge>
        </Tooltip>
      )}
    </Group>
  );
}

export function TriggerLabel({ type }: { type: Listed["trigger"] }) {
  const { label, icon: Icon } = triggers[type];
  return (
    <Group component="span" gap={6} wrap="nowrap" c="dimmed" fz="sm">
      <Icon size={16} stroke={1.75} />
      {label}
    </Group>
  );
}
