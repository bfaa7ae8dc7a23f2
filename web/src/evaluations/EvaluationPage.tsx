import { Alert, Badge, Button, Card, Group, Progress, SimpleGrid, Stack, Table, Text, Title } from "@mantine/core";
import { useNavigate, useParams } from "react-router";
import { useApi } from "@/api";
import { dotted, usageOf } from "@/runs/parts";
import { Aside, formatDuration, formatTime, Loaded, labelOf, PageHeader, plural } from "@/ui";
import { Cases } from "./Cases";
import { actionsOn, casesOf, type Evaluation, EvaluationBadge, intervalOf, nameOf, percent, type Result, underWay } from "./parts";

export default function EvaluationPage() {
  const { id = "" } = useParams();
  const navigate = useNavigate();
  const query = useApi("GET /evaluations/{id}", { path: { id } }, { refetchInterval: ({ state }) => underWay(state.data) && 1000 });
  return (
    <Loaded query={query}>
      {(evaluation) => {
        const { workflow, starter, started_at, done, total, results } = evaluation;
        const list = `/evaluations?${new URLSearchParams({ workflow })}`;
        return (
          <>
            <PageHeader
              title={`Evaluation of ${labelOf(workflow)}`}
              back={{ to: list, label: "Evaluations" }}
              badges={
                <div role="status">
                  <EvaluationBadge evaluation={evaluation} />
                </div>
              }
              description={dotted(casesOf(evaluation), plural(total / results.length, "case"), `${formatTime(started_at)} by ${starter}`)}
            >
              {actionsOn(evaluation, () => navigate(list)).map(({ label, icon: Icon, run, danger }) => (
                <Button key={String(danger)} variant="default" leftSection={<Icon size={16} />} onClick={run}>
                  {label}
                </Button>
              ))}
            </PageHeader>
            <Stack gap="lg">
              {underWay(evaluation) && <Progress aria-label="Cases done" value={(100 * done) / total} />}
              <SimpleGrid cols={{ base: 1, sm: 2 }}>
                {[...results.entries()].map(([place, result]) => (
                  <ResultCard key={place} evaluation={evaluation} result={result} />
                ))}
              </SimpleGrid>
              <Cases evaluation={evaluation} />
            </Stack>
          </>
        );
      }}
    </Loaded>
  );
}

function ResultCard({ evaluation, result }: { evaluation: Evaluation; result: Result }) {
  const { cases, passed, share, unscored, problem, fields, usage, judge_usage, seconds } = result;
  const name = nameOf(evaluation, result);
  return (
    <Card component="section" aria-label={name}>
      <Stack gap="xs">
        <Title order={2} fz="md" className="value-text">
          {name}
        </Title>
        {cases === 0 ? (
          <Aside>No case has been scored.</Aside>
        ) : (
          <Group gap="sm" align="baseline">
            <Text fz={32} fw={700} lh={1.1}>
              {percent(share)}
            </Text>
            <Aside>{`${passed} of ${cases} passed · 95% interval ${intervalOf(result)}`}</Aside>
          </Group>
        )}
        {unscored > 0 && (
          <Alert color="yellow" p="xs" role="note" className="value-text">
            {`${plural(unscored, "case")} could not be scored, and ${unscored === 1 ? "counts" : "count"} neither way: ${problem}`}
          </Alert>
        )}
        {fields.length > 0 && (
          <Table aria-label={`By expectation, for ${name}`} horizontalSpacing={0} verticalSpacing={4} layout="fixed">
            <Table.Thead fz="xs" c="dimmed">
              <Table.Tr>
                <Table.Th>Expectation</Table.Th>
                <Table.Th w={90}>Passed</Table.Th>
                <Table.Th w={80}>Interval</Table.Th>
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {fields.map((part) => (
                <Table.Tr key={`${part.field} ${part.name}`}>
                  <Table.Td className="value-text">
                    {part.name} {part.model_graded && <Badge color="violet">{part.model_graded} model-graded</Badge>}
                  </Table.Td>
                  <Table.Td>{`${part.passed} of ${part.cases}`}</Table.Td>
                  <Table.Td>{intervalOf(part)}</Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        )}
        <Aside size="xs">{dotted(cases > 0 && `${formatDuration((1000 * seconds) / cases)} a case`, ...usageOf(usage))}</Aside>
        {judge_usage.model_calls > 0 && <Aside size="xs">{dotted(`Grading by ${evaluation.judge}`, ...usageOf(judge_usage))}</Aside>}
      </Stack>
    </Card>
  );
}
