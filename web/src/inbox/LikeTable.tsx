import "./like.css";
import { Alert, Button, Card, Checkbox, Group, VisuallyHidden } from "@mantine/core";
import { useCallback, useMemo, useState } from "react";
import { useLocation } from "react-router";
import type { Schema } from "@/api";
import { useOpened } from "@/kept";
import { demoNote, formatCount, labelOf, plural, useMinWidth, visible } from "@/ui";
import { BulkDialog, type Choice, choices } from "./BulkDialog";
import { keyed } from "./keys";
import { LikeRow } from "./LikeRow";
import { useSkipped } from "./skipped";
import { argumentsOf, type Request } from "./wording";

/** More would not fit side by side, and no value may be out of sight. */
const mostColumns = 5;

/** A tick is for the values that were read, so an edit takes it away. */
const version = ({ id, edits = 0 }: Request) => `${id} ${edits}`;

/** Like requests as one table, whose ticked rows are answered together. */
export function LikeTable({ requests }: { requests: Request[] }) {
  const { search } = useLocation();
  const { skipped, skip } = useSkipped();
  const [ticks, setTicks] = useState<ReadonlySet<string>>(new Set());
  const [asking, setAsking, keeping] = useOpened<{ choice: Choice; requests: Request[] }>(
    `bulk ${requests[0]?.workflow} ${requests[0]?.step}`,
  );
  const [results, setResults] = useState<Schema<"AnswerResult">[]>();
  const columns = JSON.stringify([...new Set(requests.flatMap((request) => argumentsOf(request).map(([name]) => name)))]);
  const names = useMemo<string[]>(() => JSON.parse(columns), [columns]);
  const stacked = !useMinWidth("48em") || names.length > mostColumns;
  const onTick = useCallback((request: Request, on: boolean) => {
    setTicks((ticks) => new Set(on ? [...ticks, version(request)] : [...ticks].filter((tick) => tick !== version(request))));
  }, []);
  const ticked = requests.filter((request) => ticks.has(version(request)));
  const wanted = requests.filter(({ id }) => !skipped.includes(id));
  const all = ticked.length > 0 && wanted.every((request) => ticks.has(version(request)));
  const unskip = ticked.length > 0 && ticked.every(({ id }) => skipped.includes(id));
  const refused = results?.filter(({ taken }) => !taken) ?? [];
  const [first] = requests;

  function skipTicked() {
    skip(
      ticked.map(({ id }) => id),
      !unskip,
    );
    setTicks(new Set());
  }
  function answered(results: Schema<"AnswerResult">[]) {
    setResults(results);
    setTicks(new Set());
    setAsking(undefined);
    window.scrollTo({ top: 0 });
  }
  return (
    <>
      {results && (
        <Alert role="status" p="sm" mb="md" color={refused.length > 0 ? "yellow" : "green"}>
          {plural(results.length - refused.length, "answer was", "answers were")} taken.
          {refused.length > 0 && ` ${plural(refused.length, "was", "were")} refused:`}
          {refused.slice(0, 10).map(({ id, detail }) => (
            <div key={id} className="value-text">
              {visible(detail ?? "")}
            </div>
          ))}
        </Alert>
      )}
      {first?.demo && (
        <Alert color="blue" role="note" p="sm" mb="md">
          {demoNote(first.demo)}
        </Alert>
      )}
      {first && (
        <Card p={0} style={{ overflow: "clip" }}>
          <table className="like" data-stacked={stacked || undefined} aria-label="Like requests">
            <thead>
              <tr>
                <th className="like-tick">
                  <VisuallyHidden>Ticked</VisuallyHidden>
                </th>
                {names.map((name) => (
                  <th key={name}>{visible(labelOf(name))}</th>
                ))}
                <th>Request</th>
              </tr>
            </thead>
            <tbody>
              {requests.map((request) => (
                <LikeRow
                  key={request.id}
                  {...{ request, names, search, onTick }}
                  ticked={ticks.has(version(request))}
                  skipped={skipped.includes(request.id)}
                  refused={refused.some(({ id }) => id === request.id)}
                />
              ))}
            </tbody>
          </table>
          <Group className="like-bar" justify="space-between" gap="xs">
            <Checkbox
              label={ticked.length > 0 ? `${formatCount(ticked.length)} ticked` : `Tick all ${formatCount(wanted.length)} shown`}
              checked={all}
              indeterminate={!all && ticked.length > 0}
              onChange={() => setTicks(new Set(all ? [] : wanted.map(version)))}
              {...keyed("t")}
            />
            <Group gap="xs">
              <Button variant="subtle" color="gray" px="xs" disabled={ticked.length === 0} onClick={skipTicked} {...keyed("s")}>
                {unskip ? "Stop skipping" : "Skip"}
              </Button>
              {choices[first.kind].map((choice) => (
                <Button
                  key={choice.key}
                  variant={choice.refuses ? "default" : "filled"}
                  disabled={ticked.length === 0}
                  onClick={() => setAsking({ choice, requests: ticked })}
                  {...keyed(choice.key)}
                >
                  {choice.verb}
                </Button>
              ))}
            </Group>
          </Group>
        </Card>
      )}
      {asking && keeping(<BulkDialog {...asking} onAnswered={answered} onClose={() => setAsking(undefined)} />)}
    </>
  );
}
