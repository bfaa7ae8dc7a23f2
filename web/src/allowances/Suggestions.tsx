import { Alert, Button, Group, Text } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { IconTicket } from "@tabler/icons-react";
import { useNavigate } from "react-router";
import { type Output, useAction, useApi } from "@/api";
import { useOpened } from "@/kept";
import { useMe } from "@/session/me";
import { ErrorNote, labelOf, visible } from "@/ui";
import { NewAllowance } from "./NewAllowance";

type Suggestion = Output<"GET /allowances/suggestions">["suggestions"][number];

const week = 7 * 24 * 3600 * 1000;

const keyOf = ({ terms }: Suggestion) => [terms.workflow, terms.step, terms.tool, terms.by].join(" ");

/** The allowances that history speaks for. With `dismissible`, one can be put off for a week. */
export function Suggestions({ dismissible }: { dismissible?: boolean }) {
  const me = useMe();
  const enabled = me.holds("approver") || me.holds("developer");
  const { data } = useApi("GET /allowances/suggestions", {}, { enabled, staleTime: dismissible ? 60_000 : 0 });
  const [until, setUntil] = useLocalStorage<Record<string, number>>({ key: "allowances-put-off", defaultValue: {} });
  const shown = data?.suggestions.filter((suggestion) => !dismissible || (until[keyOf(suggestion)] ?? 0) < Date.now()) ?? [];
  return shown.map((suggestion) => (
    <Offer
      key={keyOf(suggestion)}
      suggestion={suggestion}
      putOff={dismissible ? () => setUntil({ ...until, [keyOf(suggestion)]: Date.now() + week }) : undefined}
    />
  ));
}

function Offer({ suggestion: { terms, trial, caps }, putOff }: { suggestion: Suggestion; putOff?: () => void }) {
  const navigate = useNavigate();
  const [changing, setChanging, keeping] = useOpened<true>(`allowance ${terms.workflow} ${terms.step} ${terms.tool}`);
  const add = useAction("POST /allowances", ({ request }) => void navigate(request ? `/requests/${request}` : "/allowances"));
  const { workflow, step, tool, by } = terms;
  return (
    <Alert
      role="note"
      color="blue"
      mb="md"
      icon={<IconTicket size={18} />}
      title={`An allowance could save requests of ${labelOf(workflow)}`}
    >
      <Text size="sm" className="value-text">
        {visible(trial.summary)} It would cover at most {caps}.
      </Text>
      <ErrorNote error={add.error} mt="xs" />
      <Group gap="xs" mt="sm">
        <Button size="xs" loading={add.isPending} onClick={() => add.mutate({ body: { workflow, step, tool, by, suggested: true } })}>
          Propose it
        </Button>
        <Button size="xs" variant="default" onClick={() => setChanging(true)}>
          Change the bounds
        </Button>
        {putOff && (
          <Button size="xs" variant="default" onClick={putOff}>
            Not now
          </Button>
        )}
      </Group>
      {changing && keeping(<NewAllowance from={terms} onClose={() => setChanging(undefined)} />)}
    </Alert>
  );
}
