import { Alert, Button, Group, List, Modal, Stack, Text, Title } from "@mantine/core";
import { IconAlertTriangle, IconRefresh } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { hasCode, type Schema, useAction } from "@/api";
import { useDraft } from "@/draft";
import { Aside, ErrorNote, messageOf, notify, notifyError, plural } from "@/ui";
import { Comparison } from "./DiffView";
import { DiscardButton } from "./DiscardButton";
import { ReplayResult } from "./ReplayResult";

export function PublishDialog({ onClose }: { onClose: () => void }) {
  const { workflow, diagnostics, reload } = useDraft();
  const { id: name, etag, version, status, active, outdated = [], changed_tools = [] } = workflow;
  const publish = useAction("POST /workflows/{name}/publish", (published) => {
    notify(`Version ${published.version} is published.`);
    for (const { code, message } of published.diagnostics) if (code === "no-approver" || code === "no-starter") notifyError(message);
    onClose();
    void reload();
  });
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const warnings = diagnostics.filter(({ severity }) => severity === "warning");
  const next = (version ?? 0) + 1;
  return (
    <Modal opened size="xl" title={`Publish ${workflow.name}`} onClose={onClose}>
      <Stack key={etag}>
        <Aside>
          {status === "published" && outdated.length + changed_tools.length === 0
            ? `The draft is the same as version ${version}. Publishing again takes up changes in the tools and workflows that it calls.`
            : `New runs will use version ${next}. Runs that have started keep theirs.`}
          {version != null && !active && " Publishing also activates the workflow."}
        </Aside>
        <Findings color="red" title={`Mend ${plural(errors.length, "error")} first`} problems={errors} />
        <Findings color="yellow" title={plural(warnings.length, "warning")} problems={warnings} />
        {changed_tools.length > 0 && (
          <Alert
            color="yellow"
            p="sm"
            icon={<IconRefresh size={18} />}
            title={`The tools of version ${version} have changed: publish again`}
          >
            <List size="sm">
              {changed_tools.map((change) => (
                <List.Item key={change}>{change}</List.Item>
              ))}
            </List>
          </Alert>
        )}
        {outdated.length > 0 && (
          <Alert color="blue" p="sm" icon={<IconRefresh size={18} />} title={`Changed in the library since version ${version}`}>
            <List size="sm">
              {outdated.map(({ kind, name, pinned, latest }) => (
                <List.Item key={`${kind} ${name}`}>
                  The {kind} <b>{name}</b> goes from revision {pinned.slice(0, 7)} to {latest.slice(0, 7)}.
                </List.Item>
              ))}
            </List>
          </Alert>
        )}
        {status !== "published" && (
          <Part title={version ? `Changes since version ${version}` : "The first version"}>
            <Comparison name={name} />
          </Part>
        )}
        {version != null && errors.length === 0 && (
          <Part title="Replay of the latest runs">
            <ReplayResult name={name} />
          </Part>
        )}
        <ErrorNote error={publish.error} />
        <Group gap="xs" className="publish-footer">
          <DiscardButton onDone={onClose} />
          <Button variant="default" ml="auto" onClick={onClose}>
            Cancel
          </Button>
          <Button
            disabled={errors.length > 0}
            loading={publish.isPending}
            onClick={() =>
              publish.mutate({ path: { name }, header: { "If-Match": etag } }, { onError: (error) => hasCode(error, "stale") && reload() })
            }
          >
            Publish version {next}
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

function Part({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Stack gap={6}>
      <Title order={3}>{title}</Title>
      {children}
    </Stack>
  );
}

function Findings({ color, title, problems }: { color: string; title: string; problems: Schema<"Problem">[] }) {
  if (problems.length === 0) return null;
  return (
    <Alert color={color} p="sm" icon={<IconAlertTriangle size={18} />} title={title}>
      {problems.map(({ line, column, step, message }) => (
        <Text key={`${line}:${column} ${message}`} size="sm" mb={4} style={{ overflowWrap: "anywhere" }}>
          {step && <b>{step}: </b>}
          {messageOf(message)}
        </Text>
      ))}
    </Alert>
  );
}
