import { Button, FileButton, Group } from "@mantine/core";
import { IconPlus, IconSearchOff, IconSitemap, IconUpload } from "@tabler/icons-react";
import { useRef } from "react";
import { Link, useNavigate } from "react-router";
import { usePages } from "@/api";
import { Aside, type Column, EmptyState, Listing, PageHeader, SelectFilter, Subject, TextFilter, useFilters, When } from "@/ui";
import { actionsOn, linksOf, uploadWorkflow } from "./actions";
import { builderOf, type Listed, statuses, TriggerLabel, WorkflowStatus } from "./looks";
import { OutdatedNotice } from "./Republish";

const columns: Column<Listed>[] = [
  {
    head: "Name",
    cell: ({ id, name, description }) => (
      <Subject name={name} to={builderOf(id)}>
        {description}
      </Subject>
    ),
  },
  { head: "Status", w: 130, cell: (workflow) => <WorkflowStatus listed workflow={workflow} /> },
  { head: "Version", w: 84, minor: true, cell: ({ version }) => <Aside>{version ?? "–"}</Aside> },
  { head: "Trigger", w: 140, minor: true, cell: ({ trigger }) => <TriggerLabel type={trigger} /> },
  {
    head: "Changed",
    w: 150,
    minor: true,
    cell: ({ updated_at, updated_by }) => <When at={updated_at} by={updated_by} />,
  },
];

const statusLabels = Object.fromEntries(Object.entries(statuses).map(([value, { label }]) => [value, label]));

const newWorkflow = (
  <Button component={Link} to="/new-workflow" leftSection={<IconPlus size={16} />}>
    New workflow
  </Button>
);

export default function WorkflowsPage() {
  const navigate = useNavigate();
  const [{ search, status, sort }] = useFilters();
  const query = { search, status: status as Listed["status"], sort: sort as "updated" };
  const list = usePages("GET /workflows", { query }, (page) => page.workflows, 10_000);
  const forget = useRef<() => void>(null);

  function upload(file: File | null) {
    if (file) void uploadWorkflow(file, (name) => navigate(builderOf(name))).finally(forget.current);
  }

  return (
    <>
      <PageHeader title="Workflows" description="Edits stay in a draft until you publish them.">
        <FileButton accept=".yaml,.yml,.json" onChange={upload} resetRef={forget}>
          {(props) => (
            <Button variant="default" leftSection={<IconUpload size={16} />} {...props}>
              Upload a file
            </Button>
          )}
        </FileButton>
        {newWorkflow}
      </PageHeader>
      <OutdatedNotice />
      <Group gap="xs" mb="md">
        <TextFilter name="search" hint="Search workflows" />
        <SelectFilter name="status" hint="Status" unset="Any status" labels={statusLabels} />
        <SelectFilter name="sort" hint="Order" unset="By name" labels={{ updated: "Last changed" }} />
      </Group>
      <Listing
        {...list}
        label="Workflows"
        nameOf={({ id }) => id}
        columns={columns}
        actions={(workflow) => [...linksOf(workflow, navigate), ...actionsOn(workflow)]}
        empty={
          search || status ? (
            <EmptyState icon={IconSearchOff} title="No workflow matches">
              The search looks at names and descriptions.
            </EmptyState>
          ) : (
            <EmptyState icon={IconSitemap} title="No workflows yet">
              Choose New workflow to describe what you need, copy an example, or start on an empty canvas.
            </EmptyState>
          )
        }
      />
    </>
  );
}
