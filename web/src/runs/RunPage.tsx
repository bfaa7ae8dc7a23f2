import { Alert, Anchor, Stack, Tabs } from "@mantine/core";
import { lazy, Suspense, useMemo } from "react";
import { Link, useParams, useSearchParams } from "react-router";
import { useMe } from "@/session/me";
import {
  DemoBadge,
  FailedItemsBadge,
  formatDuration,
  Loaded,
  labelOf,
  OfRun,
  PageHeader,
  RelativeTime,
  StatusBadge,
  starterName,
  TestBadge,
  useMinWidth,
} from "@/ui";
import { builderOf } from "@/workflows/looks";
import { Activity } from "./Activity";
import { Controls } from "./Controls";
import { Events } from "./Events";
import { Exchange } from "./Exchange";
import { Fields } from "./Fields";
import { between, ended, passesOf, type Run } from "./journal";
import { Outcome } from "./Outcome";
import { dotted, usageOf } from "./parts";
import { Retrying } from "./Retrying";
import { Steps } from "./Steps";
import { type Journal, useRun } from "./useRun";
import { Waits } from "./Waits";

const FailedAt = lazy(() => import("@/connections/FailedAt"));

export default function RunPage() {
  const { id = "" } = useParams();
  const { query, ...journal } = useRun(id);
  return <Loaded query={query}>{(run) => <Inspector key={id} run={run} journal={journal} />}</Loaded>;
}

function Inspector({ run, journal }: { run: Run; journal: Journal }) {
  const me = useMe();
  const builds = me.holds("developer");
  const [search, setSearch] = useSearchParams();
  const go = (to: Record<string, string>) =>
    setSearch({ ...Object.fromEntries(search), ...to }, { replace: true, preventScrollReset: true });
  // On a narrow screen the graph would push an open request out of sight.
  const wide = useMinWidth("62em");
  const tabs = builds ? ["steps", "activity", "values", "events"] : ["activity", "values"];
  const tab = tabs.find((name) => name === search.get("tab")) ?? (builds && wide ? "steps" : "activity");
  const passes = useMemo(() => passesOf(run, journal.entries), [run, journal.entries]);
  const showPass = (key: number) => go({ tab: "steps", step: String(key) });
  return (
    <OfRun value={run.id}>
      <PageHeader
        title={labelOf(run.workflow)}
        back={{ to: "/runs", label: "Runs" }}
        description={<Facts run={run} builds={builds} />}
        badges={
          <>
            <StatusBadge status={run.status} />
            <FailedItemsBadge count={run.failed_items} />
            {run.test && <TestBadge />}
            <DemoBadge services={run.demo} />
          </>
        }
      >
        <Controls run={run} passes={passes} />
      </PageHeader>
      {me.holds("admin") && run.status === "failed" && run.error && (
        <Suspense>
          <FailedAt error={run.error} entries={journal.entries} />
        </Suspense>
      )}
      {run.conversation && <Exchange run={run} />}
      <Waits run={run} />
      <Tabs value={tab} onChange={(tab) => tab && go({ tab })} keepMounted={false}>
        <Tabs.List mb="md">
          {tabs.map((name) => (
            <Tabs.Tab key={name} value={name}>
              {labelOf(name)}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value="steps">
          <Stack>
            {ended(run.status) && run.status !== "succeeded" && <Outcome run={run} />}
            {run.retry && <Retrying retry={run.retry} />}
            {run.queued && (
              <Alert color="yellow" p="sm" role="status">
                Queued: {run.queued}.
              </Alert>
            )}
            <Steps run={run} journal={journal} passes={passes} chosen={Number(search.get("step") ?? Number.NaN)} onChoose={showPass} />
          </Stack>
        </Tabs.Panel>
        <Tabs.Panel value="activity">
          <Activity run={run} journal={journal} />
        </Tabs.Panel>
        <Tabs.Panel value="values">
          <Fields run={run} entries={journal.entries} onStep={builds ? showPass : undefined} />
        </Tabs.Panel>
        <Tabs.Panel value="events">
          <Events entries={journal.entries} />
        </Tabs.Panel>
      </Tabs>
    </OfRun>
  );
}

function Facts({ run, builds }: { run: Run; builds: boolean }) {
  const link = (to: string, text: string) => (
    <>
      {" · "}
      <Anchor component={Link} to={to} inherit underline="always">
        {text}
      </Anchor>
    </>
  );
  return (
    <>
      <div>
        Started <RelativeTime at={run.started_at} />
        {run.starter && ` by ${starterName(run.starter)}`}
        {ended(run.status) && ` · took ${formatDuration(between(run.started_at, run.updated_at))}`}
        {run.version !== null && ` · version ${run.version}`}
        {builds && run.version !== null && link(builderOf(run.workflow), "open the workflow")}
        {run.fork_of && link(`/runs/${run.fork_of}`, "forked from another run")}
      </div>
      {run.seen_as === "approver" && "You see your own requests, and the values behind them."}
      {builds && dotted(run.id, ...usageOf(run.usage))}
    </>
  );
}
