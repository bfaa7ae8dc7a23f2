import { Anchor, Badge, Button, Group, List, Loader, Paper, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useApi } from "@/api";
import { Aside, ErrorNote, placeOf, plural, StatusBadge } from "@/ui";

/** Says what the draft would have done in the latest real runs. It spends nothing on a model unless asked to. */
export function ReplayResult({ name, etag }: { name: string; etag: string }) {
  const [offline, setOffline] = useState(true);
  const once = { gcTime: 0, staleTime: "static", retry: false } as const;
  const { data, error } = useApi(
    "POST /workflows/{name}/replay",
    { path: { name }, header: { "If-Match": etag }, body: { offline } },
    once,
  );
  if (error) return <ErrorNote error={error} />;
  if (!data) {
    return (
      <Group gap="xs" role="status">
        <Loader size="xs" color="gray" />
        <Aside>Replaying the latest runs…</Aside>
      </Group>
    );
  }
  if (data.runs.length === 0) return <Aside>There are no real runs to try the draft against yet.</Aside>;
  const notable = data.runs.filter((run) => run.differences.length > 0 || run.missing);
  return (
    <>
      <Group gap={6}>
        {data.same > 0 && <Badge color="green">{plural(data.same, "run")} the same</Badge>}
        {data.different > 0 && <Badge color="orange">{plural(data.different, "run")} different</Badge>}
        {data.missing > 0 && <Badge color="gray">{plural(data.missing, "run")} replayed in part</Badge>}
        <Aside>No tool was called.</Aside>
      </Group>
      {notable.length > 0 && (
        <Paper withBorder p="sm" mah={220} style={{ overflow: "auto", overflowWrap: "anywhere" }}>
          <Stack gap="sm">
            {notable.map(({ run, was, differences, missing }) => (
              <div key={run}>
                <Group gap="xs">
                  <Anchor href={`/runs/${run}`} target="_blank" size="sm" fw={500}>
                    Run {run.slice(-8)}
                  </Anchor>
                  <StatusBadge status={was} />
                </Group>
                <List size="sm" mt={2}>
                  {differences.map(({ step, message }) => (
                    <List.Item key={`${step} ${message}`}>
                      {step && <b>{placeOf(step)}: </b>}
                      {message}
                    </List.Item>
                  ))}
                </List>
                {missing && <Aside>The replay ended early: {missing}</Aside>}
              </div>
            ))}
          </Stack>
        </Paper>
      )}
      {offline && notable.some((run) => run.wants_model) && (
        <Group gap="xs">
          <Button variant="default" size="xs" onClick={() => setOffline(false)}>
            Replay with the model
          </Button>
          <Text size="xs" c="dimmed">
            Agent steps that have changed are then run anew, which costs tokens.
          </Text>
        </Group>
      )}
    </>
  );
}
