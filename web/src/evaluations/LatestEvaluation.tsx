import { Anchor, Badge, Group } from "@mantine/core";
import { useApi } from "@/api";
import { Aside, Loaded, RelativeTime } from "@/ui";
import { casesOf, countOf, EvaluationBadge, intervalOf, nameOf, underWay } from "./parts";

/** Sums up a workflow's newest evaluation, and says where that was not of the text with this ETag. */
export function LatestEvaluation({ workflow, etag }: { workflow: string; etag: string }) {
  const query = useApi(
    "GET /evaluations",
    { query: { workflow, limit: 1 } },
    { gcTime: 0, refetchInterval: ({ state }) => underWay(state.data?.evaluations[0]) && 2000 },
  );
  return (
    <Loaded query={query}>
      {({ evaluations: [latest] }) =>
        latest ? (
          <>
            <Group gap="2px 8px">
              <Anchor href={`/evaluations/${latest.id}`} target="_blank" size="sm" fw={500} className="value-text">
                {casesOf(latest)}
              </Anchor>
              <EvaluationBadge evaluation={latest} />
              <Aside>
                <RelativeTime at={latest.started_at} />
              </Aside>
            </Group>
            {[...latest.results.entries()].map(([place, result]) => (
              <Group key={place} gap="2px 8px" fz="sm">
                {`${nameOf(latest, result)}: ${countOf(result)}`}
                {result.cases > 0 && <Aside>95% interval {intervalOf(result)}</Aside>}
                {result.model_graded && <Badge color="violet">{result.model_graded} model-graded</Badge>}
                {result.etag !== etag && <Badge color="orange">Of another text than this draft</Badge>}
              </Group>
            ))}
          </>
        ) : (
          <Aside>
            Nobody has measured how often a model gets this workflow right.{" "}
            <Anchor href={`/evaluations?${new URLSearchParams({ workflow })}`} target="_blank" size="sm" underline="always">
              Evaluate it
            </Anchor>
          </Aside>
        )
      }
    </Loaded>
  );
}
