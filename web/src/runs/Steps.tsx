import { Card, Grid, Stack, Text, Title } from "@mantine/core";
import { IconListDetails } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { EmptyState, formatDuration, Loading, placeOf, statusLooks, useNow } from "@/ui";
import { between, ended, type Pass, type Run } from "./journal";
import { PassDetails } from "./PassDetails";
import { StatusIcon } from "./parts";
import { Rows } from "./Rows";
import type { Journal } from "./useRun";

/** Only developers see the graph, so nobody else has to load it. Under Suspense, React would hold it back for 300 ms. */
const graphCode = { queryKey: ["RunCanvas"], queryFn: () => import("@/canvas"), staleTime: "static", throwOnError: true } as const;

type Props = { run: Run; journal: Journal; passes: Pass[]; chosen: number; onChoose: (key: number) => void };

/** The step that most needs a look: one that waits for a person, the one that failed, or the last. */
function notable(run: Run, passes: Pass[]) {
  const id = run.requests[0]?.step ?? run.error?.step;
  return passes.findLast((pass) => pass.id === id) ?? passes.findLast((pass) => pass.depth === 0);
}

export function Steps({ run, journal, passes, chosen, onChoose }: Props) {
  const RunCanvas = useQuery(graphCode).data?.RunCanvas;
  const pass = passes.find(({ key }) => key === chosen) ?? notable(run, passes);
  if (!pass) {
    return run.steps.length > 0 ? <Loading /> : <EmptyState icon={IconListDetails} title="No step has started" />;
  }
  const choose = (step: string) => onChoose((passes.findLast(({ id }) => id === step) ?? pass).key);
  return (
    <Grid gutter="md">
      <Grid.Col span={{ base: 12, md: 6 }}>
        <Stack>
          <Card p={0} h={420} component="section" aria-label="Graph">
            {RunCanvas && <RunCanvas run={run} entries={journal.entries} selected={pass.id} onSelect={choose} />}
          </Card>
          <Card p={0}>
            <Title order={2} size="h3" p="sm">
              Timeline
            </Title>
            <Timeline run={run} passes={passes} selected={pass} onChoose={onChoose} />
          </Card>
        </Stack>
      </Grid.Col>
      <Grid.Col span={{ base: 12, md: 6 }} pos={{ md: "sticky" }} top={0} style={{ alignSelf: "start" }}>
        <PassDetails key={pass.key} run={run} pass={pass} saying={ended(pass.status) ? undefined : journal.texts.get(pass.id)} />
      </Grid.Col>
    </Grid>
  );
}

function Timeline({ run, passes, selected, onChoose }: Pick<Props, "run" | "passes" | "onChoose"> & { selected: Pass }) {
  const now = useNow(run.status === "running" ? 1000 : 30_000);
  const end = ended(run.status) ? run.updated_at : new Date(Math.max(now, Date.parse(run.updated_at))).toISOString();
  const whole = Math.max(1, between(run.started_at, end));
  const share = (from: string, to: string) => `(100% - 4px) * ${Math.min(1, between(from, to) / whole)}`;
  return (
    <Rows label="Timeline" items={passes} selected={passes.indexOf(selected)} onSelect={({ key }) => onChoose(key)}>
      {({ id, status, depth, round, started_at: from, ended_at: to = end }) => (
        <>
          <span style={{ flex: "none", marginLeft: depth * 14 - 8 }} />
          <StatusIcon status={status} />
          <Text span inherit truncate="start" flex={1} ta="left">
            <bdi>{round > 1 ? `${placeOf(id)} (round ${round})` : placeOf(id)}</bdi>
          </Text>
          <div className="run-span">
            {from && (
              <div
                style={{
                  left: `calc(${share(run.started_at, from)})`,
                  width: `calc(4px + ${share(from, to)})`,
                  background: `var(--mantine-color-${statusLooks[status].color}-5)`,
                }}
              />
            )}
          </div>
          <span className="run-figure" style={{ width: 68 }}>
            {from ? formatDuration(between(from, to)) : "not started"}
          </span>
        </>
      )}
    </Rows>
  );
}
