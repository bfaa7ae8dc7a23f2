import { Anchor, Card, Group, SimpleGrid, Stack, Table } from "@mantine/core";
import { IconChartBar } from "@tabler/icons-react";
import { Link } from "react-router";
import { type Schema, useApi } from "@/api";
import { partCost } from "@/runs/parts";
import { WorkflowFilter } from "@/runs/WorkflowFilter";
import { Aside, EmptyState, formatCount, formatDuration, Loaded, labelOf, PageHeader, plural, SelectFilter, useFilters } from "@/ui";
import { Chart, type Measure } from "./Chart";
import { meanWait, slotsOf, startsOf, sum } from "./slots";

const measures: Measure[] = [
  { title: "Runs", note: "started", color: "pawl", of: ({ runs }) => runs, format: formatCount },
  { title: "Failures", note: "that nobody has resumed", color: "red", of: ({ failed }) => failed, format: formatCount },
  {
    title: "Waiting time",
    note: "until a request is decided, on average",
    color: "yellow",
    of: meanWait,
    format: (ms) => (ms ? formatDuration(ms) : "–"),
  },
  {
    title: "Cost",
    note: "of the model calls",
    color: "blue",
    of: ({ cost }) => cost,
    format: (cost, tally) => partCost(cost, tally?.unpriced),
  },
];

const periods = { "1d": "Last 24 hours", "7d": "Last 7 days", "90d": "Last 90 days" };

export default function OverviewPage() {
  const [filters] = useFilters();
  const days = Number.parseInt((Object.hasOwn(periods, filters.period ?? "") && filters.period) || "30", 10);
  const starts = startsOf(days, new Date());
  const since = starts[0]?.toISOString();
  const query = useApi("GET /stats", { query: { since, workflow: filters.workflow } }, { refetchInterval: 60_000 });
  return (
    <>
      <PageHeader title="Overview" description="Real runs, by the time at which they started." />
      <Group gap="xs" mb="md">
        <WorkflowFilter />
        <SelectFilter name="period" hint="Period" unset="Last 30 days" labels={periods} />
      </Group>
      <Loaded query={query}>
        {({ hours, workflows }) => {
          if (hours.length === 0) {
            return (
              <EmptyState icon={IconChartBar} title="No run started in this period">
                Runs, failures, waiting time and cost are charted here. Test runs do not count.
              </EmptyState>
            );
          }
          const slots = slotsOf(starts, days === 1, hours);
          const { unpriced } = sum(hours);
          return (
            <Stack>
              <SimpleGrid cols={{ base: 1, sm: 2 }}>
                {measures.map((measure) => (
                  <Chart key={measure.title} measure={measure} slots={slots} whole={sum(hours)} />
                ))}
              </SimpleGrid>
              <ByWorkflow workflows={workflows} since={since} />
              {unpriced > 0 && (
                <Aside>
                  {plural(unpriced, "run")} called a model whose price is not known, and those calls are not in the cost. An admin can give
                  the model a price.
                </Aside>
              )}
            </Stack>
          );
        }}
      </Loaded>
    </>
  );
}

function ByWorkflow({ workflows, since = "" }: { workflows: Schema<"StoreWorkflowTally">[]; since?: string }) {
  return (
    <Card p={0}>
      <Table.ScrollContainer minWidth={520} type="native">
        <Table aria-label="By workflow" tabularNums>
          <Table.Thead>
            <Table.Tr>
              <Table.Th>Workflow</Table.Th>
              {measures.map(({ title }) => (
                <Table.Th key={title} ta="right">
                  {title}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {workflows
              .toSorted((a, b) => b.runs - a.runs)
              .map(({ workflow, ...tally }) => (
                <Table.Tr key={workflow}>
                  <Table.Td>
                    <Anchor component={Link} inherit fw={500} to={`/runs?${new URLSearchParams({ workflow, test: "false", since })}`}>
                      {labelOf(workflow)}
                    </Anchor>
                  </Table.Td>
                  {measures.map(({ title, of, format }) => (
                    <Table.Td key={title} ta="right">
                      {format(of(sum([tally])), tally)}
                    </Table.Td>
                  ))}
                </Table.Tr>
              ))}
          </Table.Tbody>
        </Table>
      </Table.ScrollContainer>
    </Card>
  );
}
