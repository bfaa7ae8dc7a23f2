import { Group } from "@mantine/core";
import { IconTargetArrow } from "@tabler/icons-react";
import { usePages } from "@/api";
import { useOpened } from "@/kept";
import { WorkflowFilter } from "@/runs/WorkflowFilter";
import { Aside, EmptyState, formatTime, Listing, labelOf, NewButton, PageHeader, Subject, useFilters, When } from "@/ui";
import { NewEvaluation } from "./NewEvaluation";
import { actionsOn, casesOf, countOf, type Evaluation, EvaluationBadge, nameOf } from "./parts";

export default function EvaluationsPage() {
  const [{ workflow }] = useFilters();
  const { query, items } = usePages("GET /evaluations", { query: { workflow, limit: 25 } }, (page) => page.evaluations, 3000);
  const [adding, setAdding, keeping] = useOpened<true>("evaluation");
  return (
    <>
      <PageHeader title="Evaluations" description="How often a real model gets a workflow right. Nothing is written, and nobody is asked.">
        <NewButton onClick={() => setAdding(true)}>New evaluation</NewButton>
      </PageHeader>
      <Group mb="md">
        <WorkflowFilter />
      </Group>
      <Listing<Evaluation>
        label="Evaluations"
        query={query}
        items={items}
        nameOf={({ id }) => id}
        titleOf={({ workflow, started_at }) => `${labelOf(workflow)}, ${formatTime(started_at)}`}
        columns={[
          {
            head: "Workflow",
            cell: (one) => (
              <Subject name={labelOf(one.workflow)} to={`/evaluations/${one.id}`} badges={<EvaluationBadge evaluation={one} />}>
                {casesOf(one)}
              </Subject>
            ),
          },
          {
            head: "Passed",
            cell: (one) => (
              <Aside c="inherit" style={{ whiteSpace: "pre-line" }}>
                {one.results.map((result) => `${nameOf(one, result)}: ${countOf(result)}`).join("\n")}
              </Aside>
            ),
          },
          { head: "Started", minor: true, w: 160, cell: (one) => <When at={one.started_at} by={one.starter} /> },
        ]}
        actions={(one) => actionsOn(one)}
        empty={
          <EmptyState icon={IconTargetArrow} title="No evaluations">
            Try a workflow on a table of cases, or on the runs in which people approved, edited or denied a call.
          </EmptyState>
        }
      />
      {adding && keeping(<NewEvaluation workflow={workflow} onClose={() => setAdding(undefined)} />)}
    </>
  );
}
