import { Anchor, Card, Group, Loader, Stack, Text } from "@mantine/core";
import { IconHourglass, IconMessage } from "@tabler/icons-react";
import { type ReactNode, useMemo, useState } from "react";
import { RequestCard } from "@/inbox/RequestCard";
import { capital, formatCount, labelOf, Markdown, OfRun, placeOf, RelativeTime, useFirst } from "@/ui";
import { Following } from "./Following";
import { type Entry, ended, ofType, type Run } from "./journal";
import { Outcome } from "./Outcome";
import { Fold, Part, StatusIcon, Writes } from "./parts";
import { Retrying } from "./Retrying";
import type { Journal } from "./useRun";
import { awaited } from "./Waits";

/** With `still` it never scrolls the page, as befits one part of a longer one. */
type Props = { run: Run; journal: Journal; compact?: boolean; still?: boolean };

const batch = 60;

/** The live view of a run: its steps, what its agents say as they say it, and its requests in place. */
export function Activity({ run, journal: { entries, texts, cut }, compact, still }: Props) {
  const [length, setLength] = useState(batch);
  const news = useMemo(() => newsOf(run, entries), [run, entries]);
  const shown = news.slice(-length);
  const inPlace = new Set(
    ofType(
      shown.map(({ entry }) => entry),
      "request_opened",
    ).map(({ data }) => data.request.id),
  );
  const earlier = run.requests.filter(({ id }) => !inPlace.has(id) && entries.length >= run.events);
  const first = useFirst(earlier.length, 5, "open requests");
  const given = entries[0]?.type === "run_started" && entries[0].data.fields?.filter(({ reason }) => !reason);
  return (
    <OfRun value={run.id}>
      <Stack gap={compact ? "xs" : "sm"} maw={720}>
        {!compact && given && given.length > 0 && (
          <Fold label="What it started with">
            <Writes writes={given} />
          </Fold>
        )}
        {earlier.slice(0, first.shown).map(({ id }) => (
          <RequestCard key={id} id={id} />
        ))}
        {first.more}
        {news.length > length && (
          <Anchor component="button" size="sm" mr="auto" onClick={() => setLength(length + batch)}>
            Show earlier ({formatCount(news.length - length)} more)
          </Anchor>
        )}
        <Following live={!still && !ended(run.status)}>
          <Stack role="log" aria-label="What has happened" gap="inherit">
            {shown.map(({ entry, content }) => (
              <div key={entry.seq}>{content()}</div>
            ))}
          </Stack>
          {[...texts].slice(0, 8).map(([step, text]) => (
            <Said key={step} step={step} text={text} />
          ))}
          {run.answer && ended(run.status) && !run.conversation && (
            <Card>
              <Part title="Answer">
                <Markdown>{run.answer}</Markdown>
              </Part>
            </Card>
          )}
          {ended(run.status) ? <Outcome run={run} /> : <Progress run={run} cut={cut} />}
        </Following>
      </Stack>
    </OfRun>
  );
}

/** Picks the events that someone who watches wants to hear of. */
function newsOf(run: Run, entries: Entry[]) {
  const news: { entry: Entry; content: () => ReactNode }[] = [];
  const answer = ended(run.status) ? run.answer?.trim() : undefined;
  const lastResumed = entries.findLast(({ type }) => type === "run_resumed")?.seq ?? 0;
  let started = 0;
  for (const entry of entries) {
    const add = (content: () => ReactNode) => news.push({ entry, content });
    const step = entry.step ?? "";
    if (entry.type === "step_started") {
      const known = run.steps[started++];
      if (entry.of === 1)
        add(() => <Line icon={<StatusIcon status={known?.started_at ? known.status : "running"} />}>{labelOf(step)}</Line>);
    } else if (entry.type === "told") {
      add(() => <Said step={step} text={entry.data.message} />);
    } else if (entry.type === "model_replied" && step && entry.data.text?.trim() && entry.data.text.trim() !== answer) {
      add(() => <Said step={step} text={entry.data.text ?? ""} />);
    } else if (entry.type === "request_opened") {
      add(() => <RequestCard id={entry.data.request.id} />);
    } else if (entry.type === "run_ended" && entry.seq < lastResumed) {
      add(() => <Line icon={<StatusIcon status={entry.data.status} />}>{capital(entry.data.status)}</Line>);
    } else if (entry.type === "run_resumed") {
      add(() => <Line icon={<StatusIcon status="running" />}>Resumed{entry.data.by && ` by ${entry.data.by}`}</Line>);
    }
  }
  return news;
}

const Line = ({ icon, children }: { icon: ReactNode; children: ReactNode }) => (
  <Group gap="xs" wrap="nowrap">
    {icon}
    <Text size="sm" fw={500} className="value-text">
      {children}
    </Text>
  </Group>
);

function Said({ step, text }: { step: string; text: string }) {
  return (
    <Card p="sm">
      <Group gap={6} c="dimmed" fz="xs" mb={4}>
        <IconMessage size={14} />
        {placeOf(step)}
      </Group>
      <Markdown>{text}</Markdown>
    </Card>
  );
}

function Progress({ run, cut }: { run: Run; cut: boolean }) {
  if (run.retry && !run.queued && !cut) return <Retrying retry={run.retry} />;
  const busy = cut || (run.status === "running" && !run.queued);
  const asleep = run.wakes_at ? <Wakes at={run.wakes_at} /> : "Waiting for someone else.";
  const resting = run.waits?.[0] ? `Waiting for ${awaited(run.waits[0])}.` : asleep;
  const asking = run.requests.length > 0 ? "Waiting for an answer." : resting;
  const until = run.at_ceiling ? " It goes on at midnight UTC, or when the ceiling is raised." : "";
  const waiting = run.queued ? `Queued: ${run.queued}.${until}` : asking;
  return (
    <Group role="status" gap="xs" c="dimmed" fz="sm" wrap="nowrap">
      {busy ? <Loader size={16} color="gray" /> : <IconHourglass size={16} />}
      {cut ? "The connection is lost. Trying again…" : busy ? "Working…" : waiting}
    </Group>
  );
}

const Wakes = ({ at }: { at: string }) => (
  <span>
    It goes on <RelativeTime at={at} />.
  </span>
);
