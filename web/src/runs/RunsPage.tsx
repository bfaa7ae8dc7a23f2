import { Button, Card, Group, Text } from "@mantine/core";
import { IconListDetails, IconSearch } from "@tabler/icons-react";
import { Link } from "react-router";
import { type Schema, usePages } from "@/api";
import { useMe } from "@/session/me";
import {
  capital,
  DemoBadge,
  EmptyState,
  FailedItemsBadge,
  formatDuration,
  Loaded,
  labelOf,
  More,
  messageOf,
  PageHeader,
  plural,
  RelativeTime,
  SelectFilter,
  type Status,
  StatusBadge,
  starterName,
  TestBadge,
  TextFilter,
  useFilters,
  visible,
} from "@/ui";
import { between, ended } from "./journal";
import { costOf } from "./parts";
import { retryText } from "./Retrying";
import { WorkflowFilter } from "./WorkflowFilter";

const statuses = Object.fromEntries(
  ["running", "waiting", "succeeded", "failed", "denied", "stopped", "discarded"].map((status) => [status, capital(status)]),
);
const periods = { "1h": "Last hour", "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days" };
const day = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short" });

/** A link from the overview names the moment at which its period starts. */
const periodsWith = (since = "") =>
  since.includes("T") && Date.parse(since) ? { ...periods, [since]: `Since ${day.format(new Date(since))}` } : periods;

const kinds = { false: "Real runs", true: "Test runs" };

export default function RunsPage() {
  const me = useMe();
  const builds = me.holds("developer");
  const [filters] = useFilters();
  const { workflow, status, since, test } = filters;
  const search = filters.search?.trim() ?? "";
  const words = /^\w+\s*=/.test(search) ? { field: [search] } : { search };
  const selection = { workflow, since, status: status as Status, test: test ? test === "true" : undefined, limit: 50, ...words };
  const { query, items } = usePages("GET /runs", { query: selection }, (page) => page.runs, 5000);
  return (
    <>
      <PageHeader title="Runs" description={!builds && "Those that you started or were asked about."} />
      <Group gap="xs" mb="md" role="search">
        <TextFilter name="search" hint="Search the runs" placeholder="A value, field=value or a run's id" flex="4 1 260px" />
        <WorkflowFilter />
        <SelectFilter name="status" hint="Status" unset="Any status" labels={statuses} />
        <SelectFilter name="since" hint="Started" unset="Any time" labels={periodsWith(since)} />
        {builds && <SelectFilter name="test" hint="Kind" unset="Real and test" labels={kinds} />}
      </Group>
      <Loaded query={query}>
        {() =>
          items.length > 0 ? (
            <Card p={0}>
              <div className="run-row run-head" aria-hidden>
                {["Status", "Workflow", "Started by", "Started", "Took", "Cost"].map((title) => (
                  <span key={title}>{title}</span>
                ))}
              </div>
              {items.map((run) => (
                <Row key={run.id} run={run} />
              ))}
            </Card>
          ) : Object.keys(filters).length > 0 ? (
            <EmptyState
              icon={IconSearch}
              title="No run matches"
              action={
                <Button component={Link} to="/runs" variant="default">
                  Clear the filters
                </Button>
              }
            >
              A search looks at short values, such as an order's number or a mail's subject.
            </EmptyState>
          ) : (
            <EmptyState
              icon={IconListDetails}
              title="There are no runs yet"
              action={
                me.holds("developer", "requester") && (
                  <Button component={Link} to="/start">
                    Start a workflow
                  </Button>
                )
              }
            >
              Each time that a workflow starts, its run appears here.
            </EmptyState>
          )
        }
      </Loaded>
      <More query={query} />
    </>
  );
}

function Row({ run }: { run: Schema<"ListedRun"> }) {
  const queued = run.queued && `Queued: ${run.queued}`;
  const retry = run.retry && retryText(run.retry);
  const note = run.error?.message ?? run.reason ?? queued ?? retry ?? (run.open_requests > 0 && plural(run.open_requests, "open request"));
  return (
    <Link to={`/runs/${run.id}`} className="link-row">
      <div className="run-row">
        <StatusBadge status={run.status} />
        <div>
          <Group gap="0 6px">
            <Text inherit fw={600} truncate flex="0 0 auto" maw="70%">
              {labelOf(run.workflow)}
            </Text>
            {run.version !== null && (
              <Text size="xs" c="dimmed">
                v{run.version}
              </Text>
            )}
            {run.test && <TestBadge />}
            <FailedItemsBadge count={run.failed_items} />
            <DemoBadge services={run.demo} />
            <Text inherit truncate flex={run.topic ? "1 1 140px" : undefined}>
              <bdi>{visible(run.topic ?? "")}</bdi>
            </Text>
          </Group>
          <Text size="xs" c="dimmed" truncate>
            {note && messageOf(note)}
          </Text>
        </div>
        <span>{starterName(run.starter ?? "Its trigger")}</span>
        <RelativeTime at={run.started_at} />
        <span>{ended(run.status) && formatDuration(between(run.started_at, run.updated_at))}</span>
        <span>{run.usage.model_calls > 0 && costOf(run.usage)}</span>
      </div>
    </Link>
  );
}
