import { Anchor, Badge, Button, Card, Center, Group, NativeSelect, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { useEffect, useState } from "react";
import { Link } from "react-router";
import { type Output, usePages } from "@/api";
import { Aside, capital, formatDuration, Loaded, plural, SelectFilter, useFilters, visible } from "@/ui";
import { type Evaluation, nameOf } from "./parts";

type Case = Output<"GET /evaluations/{id}/cases">["cases"][number];
type Score = Case["scores"][number];

const screenful = 100;
const colors = { passed: "green", failed: "red", unscored: "yellow" };

/** Reads all cases, and again whenever the evaluation has moved. A filter has to see them all. */
function useCases({ id, done, status }: Evaluation) {
  const { query, items } = usePages("GET /evaluations/{id}/cases", { path: { id }, query: { limit: 1000 } }, (page) => page.cases);
  const { refetch, fetchNextPage, hasNextPage, isFetching, isError } = query;
  const [read, setRead] = useState(`${done} ${status}`);
  useEffect(() => {
    if (isFetching || isError) return;
    if (hasNextPage) void fetchNextPage();
    else if (read !== `${done} ${status}`) {
      setRead(`${done} ${status}`);
      void refetch();
    }
  }, [read, done, status, isFetching, isError, hasNextPage, fetchNextPage, refetch]);
  return { query, items };
}

/** Shows one result case by case, or two side by side. */
export function Cases({ evaluation }: { evaluation: Evaluation }) {
  const { query, items } = useCases(evaluation);
  const [filters, setFilter] = useFilters();
  const [most, setMost] = useState(screenful);
  const names = evaluation.results.map((result) => nameOf(evaluation, result));
  const sides = (["left", "right"] as const).slice(0, names.length).map((side, at) => {
    const chosen = Number(filters[side]);
    return { side, result: chosen in names ? chosen : at };
  });
  const rows = items.map((one) => ({ ...one, scores: sides.map(({ result }) => one.scores.find((score) => score.result === result)) }));
  type Row = (typeof rows)[number];
  const onlyPasses = (at: number) => (row: Row) => row.scores[at]?.outcome === "passed" && row.scores[1 - at]?.outcome === "failed";
  const views: Record<string, (row: Row) => boolean> = {
    missed: (row) => row.scores.some((score) => score && score.outcome !== "passed"),
    differing: (row) => onlyPasses(0)(row) || onlyPasses(1)(row),
  };
  const shown = rows.filter(new Map(Object.entries(views)).get(filters.show ?? "") ?? (() => true));
  return (
    <Stack gap="xs">
      <Group justify="space-between" gap="xs">
        <Title order={2}>Case by case</Title>
        <Group gap="xs">
          {names.length > 2 &&
            sides.map(({ side, result }) => (
              <NativeSelect
                key={side}
                aria-label={side === "left" ? "Compare" : "Compare with"}
                data={names.map((label, at) => ({ value: String(at), label }))}
                value={result}
                onChange={(event) => setFilter(side, event.currentTarget.value)}
              />
            ))}
          <SelectFilter
            name="show"
            hint="Cases to show"
            unset="All cases"
            labels={{ missed: "Not passed", ...(names.length > 1 && { differing: "Where they differ" }) }}
            miw={170}
          />
        </Group>
      </Group>
      <Loaded query={query}>
        {() => (
          <>
            {names.length > 1 && (
              <Aside>
                {sides
                  .map(({ result }, at) => `${plural(rows.filter(onlyPasses(at)).length, "case")} passed only with ${names[result]}.`)
                  .join(" ")}
              </Aside>
            )}
            {shown.length === 0 && <Aside>There is no such case.</Aside>}
            {shown.slice(0, most).map(({ number, name, scores }) => (
              <Card key={number} p="sm" role="group" aria-label={name}>
                <Title order={3} fz="sm" mb={6} className="value-text">
                  {visible(name)}
                </Title>
                <SimpleGrid cols={{ base: 1, sm: sides.length }} verticalSpacing="xs">
                  {sides.map(({ side, result }, at) => (
                    <ScoreView key={side} of={name} by={names[result]} score={scores[at]} />
                  ))}
                </SimpleGrid>
              </Card>
            ))}
            {shown.length > most && (
              <Center>
                <Button variant="default" onClick={() => setMost(most + screenful)}>
                  Show more
                </Button>
              </Center>
            )}
          </>
        )}
      </Loaded>
    </Stack>
  );
}

function ScoreView({ of, by, score }: { of: string; by?: string; score?: Score }) {
  const remarks = (score?.checks ?? []).flatMap(
    ({ name, failures, model_graded, reason }) =>
      failures ?? (model_graded ? `${name} (model-graded): ${reason ?? "the criterion is met"}` : []),
  );
  return (
    <Stack gap={4} miw={0}>
      <Group gap="2px 8px">
        <Badge color={score ? colors[score.outcome] : "gray"}>{score ? capital(score.outcome) : "Not run yet"}</Badge>
        <Aside className="value-text">{score?.run ? `${by} · ${formatDuration(1000 * score.seconds)}` : by}</Aside>
        {score?.run && (
          <Anchor component={Link} to={`/runs/${score.run}`} size="sm" aria-label={`Open run of ${of} by ${by}`}>
            Open run
          </Anchor>
        )}
      </Group>
      {(score?.problem || remarks.length > 0) && (
        <Text size="sm" className="value-text" style={{ whiteSpace: "pre-line" }}>
          {visible(score?.problem ?? remarks.join("\n"))}
        </Text>
      )}
    </Stack>
  );
}
