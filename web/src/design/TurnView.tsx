import { Anchor, Badge, Button, Group, List, Loader, Paper, Stack, Text } from "@mantine/core";
import { IconArrowBackUp, IconShieldOff } from "@tabler/icons-react";
import { memo, useMemo, useState } from "react";
import { Link } from "react-router";
import { type Schema, useAction } from "@/api";
import { DiffCounts, DiffLines, linesOf } from "@/publish/DiffView";
import { ofType } from "@/runs/journal";
import { Retrying } from "@/runs/Retrying";
import { useRun } from "@/runs/useRun";
import { Aside, capital, ErrorNote, Markdown, messageOf, RelativeTime, Value } from "@/ui";

type Props = { name: string; turn: Schema<"DesignerTurn">; latest: boolean };

/** One message, with what the agent made of it. */
export const TurnView = memo(({ name, turn, latest }: Props) => {
  const { number, message, by, at, run, status, reply, error, diff, undone_by, proposals, sums_up } = turn;
  const undo = useAction("POST /workflows/{name}/design/undo");
  const retry = useAction("POST /workflows/{name}/design");
  return (
    <Stack component="article" gap="xs" aria-label={`Message ${number}`}>
      <Stack gap={2}>
        {sums_up ? (
          <Aside>{message}</Aside>
        ) : (
          <div className="design-message">
            <Value value={message} />
          </div>
        )}
        <Aside size="xs" ta="right">
          {by && `${by}, `}
          <RelativeTime at={at} />
        </Aside>
      </Stack>
      {status === "working" ? <Saying run={run} /> : reply && <Markdown>{reply}</Markdown>}
      {diff && <Changes label="Its edits" diff={diff} />}
      {proposals.map((proposal) => (
        <Proposal key={proposal.id} name={name} proposal={proposal} />
      ))}
      <ErrorNote error={error} />
      {status === "working" ? (
        <Group gap="xs" role="status">
          <Loader size="xs" type="dots" />
          <Aside>Working on the draft…</Aside>
        </Group>
      ) : (
        <Group gap="xs">
          {status === "stopped" && <Badge color="gray">Stopped</Badge>}
          {undone_by && <Badge color="gray">Undone by {undone_by}</Badge>}
          {diff && !undone_by && !sums_up && (
            <Button
              variant="default"
              size="compact-xs"
              leftSection={<IconArrowBackUp size={14} />}
              loading={undo.isPending}
              onClick={() => undo.mutate({ path: { name }, body: { turn: number } })}
            >
              Undo these edits
            </Button>
          )}
          {latest && status !== "done" && (
            <Button
              variant="default"
              size="compact-xs"
              loading={retry.isPending}
              onClick={() => retry.mutate({ path: { name }, body: { message } })}
            >
              Try again
            </Button>
          )}
          <Anchor component={Link} to={`/runs/${run}`} size="xs" c="dimmed" ml="auto">
            See its run
          </Anchor>
        </Group>
      )}
      {undone_by && proposals.some(({ status }) => status === "accepted") && (
        <Aside size="xs">The undo does not take back an accepted proposal.</Aside>
      )}
      <ErrorNote error={undo.error ?? retry.error} />
    </Stack>
  );
});

/** The step of a design run that talks to people. The one after it only sums up. */
const designStep = "design";

/** What the agent has said so far in a turn, and is saying now. */
function Saying({ run }: { run: string }) {
  const { entries, texts, query } = useRun(run);
  const said = ofType(entries, "model_replied").map(({ step, data }) => step === designStep && data.text?.trim());
  const text = [...said, texts.get(designStep)].filter(Boolean).join("\n\n");
  return (
    <>
      {text && <Markdown>{text}</Markdown>}
      {query.data?.retry && <Retrying retry={query.data.retry} />}
    </>
  );
}

function Changes({ label, diff }: { label: string; diff: string }) {
  const lines = useMemo(() => linesOf(diff), [diff]);
  const [open, setOpen] = useState(false);
  return (
    <details className="design-changes" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {label}
        <DiffCounts lines={lines} />
      </summary>
      {open && <DiffLines lines={lines} />}
    </details>
  );
}

function Proposal({
  name,
  proposal: { id, effects, reason, diff, status, decided_by },
}: {
  name: string;
  proposal: Schema<"DesignerProposal">;
}) {
  const deciding = useAction("POST /workflows/{name}/design/proposals/{id}");
  const decide = (decision: "accept" | "decline") => deciding.mutate({ path: { name, id }, body: { decision } });
  const open = status === "open";
  return (
    <Paper withBorder p="sm" role="group" aria-label="Proposal" bd={open ? "1px solid var(--mantine-color-orange-outline)" : undefined}>
      <Stack gap={6}>
        <Group gap={6} c={open ? "var(--mantine-color-orange-text)" : "dimmed"} wrap="nowrap">
          <IconShieldOff size={16} />
          <Text size="sm" fw={600}>
            {open ? "It proposes an edit for you to decide" : `${capital(status)} by ${decided_by}`}
          </Text>
        </Group>
        <List size="sm" listStyleType={effects.length > 1 ? undefined : "none"}>
          {effects.map((effect) => (
            <List.Item key={effect}>{messageOf(effect)}</List.Item>
          ))}
        </List>
        {reason && <Aside>Its reason: {reason}</Aside>}
        <Changes label="The edit" diff={diff} />
        {open && (
          <Group gap="xs" grow>
            <Button variant="default" size="xs" disabled={deciding.isPending} onClick={() => decide("decline")}>
              Decline
            </Button>
            <Button color="orange" size="xs" disabled={deciding.isPending} onClick={() => decide("accept")}>
              Accept
            </Button>
          </Group>
        )}
        <ErrorNote error={deciding.error} />
      </Stack>
    </Paper>
  );
}
