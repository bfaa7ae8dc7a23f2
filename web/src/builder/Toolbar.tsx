import { ActionIcon, Button, Group, SegmentedControl, Text, Title } from "@mantine/core";
import { IconArrowBackUp, IconArrowForwardUp, IconChevronLeft, IconFlask, IconSettings } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import { Tool } from "@/canvas/Surface";
import { useDraft } from "@/draft";
import { PublishButton, VersionsButton } from "@/publish";
import { ActionMenu, notifyError } from "@/ui";
import { downloadOf, linksOf } from "@/workflows/actions";
import { WorkflowStatus } from "@/workflows/looks";

export type View = "canvas" | "yaml";

const views = [
  { value: "canvas", label: "Canvas" },
  { value: "yaml", label: "YAML" },
];

type Props = { view: View; onView: (view: View) => void; onSettings: () => void; onTest: () => void };

export function Toolbar({ view, onView, onSettings, onTest }: Props) {
  const { workflow, canvas, unsaved, obstacle, past, future, undo, redo } = useDraft();
  const navigate = useNavigate();
  return (
    <header className="builder-toolbar">
      <Group gap="xs" wrap="nowrap" flex="1 1 220px" miw={0}>
        <ActionIcon component={Link} to="/workflows" variant="subtle" color="gray" aria-label="Back to the workflows">
          <IconChevronLeft size={18} />
        </ActionIcon>
        <Title size="h2" lineClamp={1} style={{ overflowWrap: "anywhere" }}>
          {workflow.name}
        </Title>
        <div style={{ flex: "none" }}>
          <WorkflowStatus workflow={workflow} />
        </div>
        <Text role="status" aria-label="Draft" size="xs" c={obstacle ? "red" : "dimmed"} flex="none">
          {obstacle ? "Not saved" : unsaved ? "Saving…" : "Saved"}
        </Text>
      </Group>
      <SegmentedControl aria-label="View" data={views} value={view} onChange={(view) => onView(view as View)} />
      <ActionIcon.Group>
        <Tool label="Undo" icon={IconArrowBackUp} disabled={past.length === 0} onClick={() => undo().catch(notifyError)} />
        <Tool label="Redo" icon={IconArrowForwardUp} disabled={future.length === 0} onClick={() => redo().catch(notifyError)} />
      </ActionIcon.Group>
      <Tool label="Settings" icon={IconSettings} disabled={!canvas} onClick={onSettings} />
      <VersionsButton />
      <Button variant="default" visibleFrom="sm" leftSection={<IconFlask size={16} />} onClick={onTest}>
        Test
      </Button>
      <PublishButton />
      <ActionMenu name={workflow.name} actions={[...linksOf(workflow, navigate), downloadOf(workflow)]} />
    </header>
  );
}
