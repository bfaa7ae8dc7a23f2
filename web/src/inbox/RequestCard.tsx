import { Alert, Card, Group, Stack, Text, Title } from "@mantine/core";
import { IconBan, IconCheck, IconPlayerPause, IconUsers } from "@tabler/icons-react";
import { type Schema, useApi } from "@/api";
import { Keep } from "@/kept";
import {
  demoNote,
  ExternalBadge,
  formatList,
  Loaded,
  labelOf,
  Markdown,
  OfRun,
  placeOf,
  RelativeTime,
  starterName,
  TestBadge,
  Value,
} from "@/ui";
import { Arguments } from "./Arguments";
import { CallOutcome } from "./CallOutcome";
import { Decision } from "./Decision";
import { History } from "./History";
import { Items } from "./Items";
import { TimeLeft } from "./TimeLeft";
import { outcomeOf, plainly, titleOf } from "./wording";

type Props = { request: Schema<"Request"> };

/** The inbox tells of most changes at once, but not of a request that the user has signed or only watches. */
export const useRequest = (id: string) =>
  useApi("GET /requests/{id}", { path: { id } }, { refetchInterval: ({ state }) => pauseFor(state.data) });

const pauseFor = (request?: Schema<"Request">) =>
  request?.outcome?.status === "pending" ? 1000 : request?.open || request?.outcome?.status === "unknown" ? 5000 : false;

/** A request that can be decided in place. */
export function RequestCard({ id }: { id: string }) {
  return <Loaded query={useRequest(id)}>{(request) => <RequestBody key={id} request={request} />}</Loaded>;
}

export function RequestBody({ request }: Props) {
  const title = titleOf(request);
  return (
    <Card component="section" aria-label={title} p={{ base: "md", sm: "lg" }}>
      <OfRun value={request.run}>
        <Stack>
          <div>
            <Group justify="space-between" align="flex-start" wrap="nowrap" gap="xs">
              <Title order={2} fz="lg" className="value-text">
                {title}
              </Title>
              <Group gap={6} mt={2} flex="none">
                {request.test && <TestBadge />}
                {request.open && <TimeLeft until={request.expires_at} />}
              </Group>
            </Group>
            <Text size="sm" c="dimmed" mt={2} className="value-text">
              {labelOf(request.workflow)}, step {placeOf(request.step)} ·{" "}
              {request.starter && `started by ${starterName(request.starter)} · `}
              <RelativeTime at={request.created_at} />
            </Text>
            <Items request={request} />
          </div>
          {request.demo && (
            <Alert color="blue" role="note" p="sm">
              {demoNote(request.demo)}
            </Alert>
          )}
          {!request.withheld && <Message request={request} />}
          {request.idempotency_key && (
            <Text size="sm" className="value-text">
              It was sent with the idempotency key <code>{request.idempotency_key}</code>.
            </Text>
          )}
          {request.open && request.deputy_of && <Text size="sm">You answer this as the deputy of {request.deputy_of}.</Text>}
          <History request={request} />
          {request.open ? (
            <>
              <Signers request={request} />
              {request.withheld ? (
                <Text size="sm">It waits for someone else to answer.</Text>
              ) : (
                <Keep name={`request ${request.id}`}>
                  <Decision request={request} />
                </Keep>
              )}
            </>
          ) : (
            <>
              <Arguments request={request} />
              <Outcome request={request} />
              <CallOutcome request={request} />
            </>
          )}
        </Stack>
      </OfRun>
    </Card>
  );
}

function Message({ request: { kind, tool, message, warning, purpose, external, form, wording } }: Props) {
  if (!tool) {
    return (
      <Stack gap={6} align="flex-start">
        {kind === "question" ? <Markdown>{message}</Markdown> : <Value value={message} />}
        {external?.some((name) => !form || name === "message") && <ExternalBadge />}
      </Stack>
    );
  }
  return (
    <>
      {wording && (
        <Stack gap={6} align="flex-start" fw={500}>
          <Value value={message} />
          {wording.external && <ExternalBadge />}
        </Stack>
      )}
      {purpose && !wording && kind === "approval" && (
        <Text size="sm" lineClamp={4}>
          {purpose}
        </Text>
      )}
      {warning && (
        <Alert color="yellow" role="note" p="sm">
          <Value value={warning} />
        </Alert>
      )}
    </>
  );
}

function Signers({ request: { kind, by = [], quorum = 0, signatures = [], escalated, escalate_to = [], edits, waived } }: Props) {
  const who = formatList(escalated ? [...by, ...escalate_to] : by, "disjunction");
  const needs = kind === "doubt" ? "To send it again takes" : "It takes";
  const lines = [
    quorum > 1 ? `${needs} ${quorum} approvals${by.length > 0 ? ` from ${who}` : ""}.` : by.length > 0 && `It is for ${who}.`,
    waived && `A real run would ask ${waived.quorum || 1} of ${formatList(waived.by ?? ["the approvers"], "disjunction")}.`,
    escalated && "It was escalated.",
    signatures.length > 0 && `Approved so far by ${formatList(signatures)}; ${quorum - signatures.length} more to go.`,
    edits && `The values were changed by ${signatures[0]}.`,
  ].filter(Boolean);
  if (lines.length === 0) return null;
  return (
    <Group gap="xs" wrap="nowrap" align="flex-start" c="dimmed">
      <IconUsers size={18} style={{ flex: "none", marginTop: 1 }} />
      <Text size="sm">{lines.join(" ")}</Text>
    </Group>
  );
}

function Outcome({ request }: Props) {
  const { answer, kind, signatures = [], refusal = "", edits } = request;
  const agreed = answer && !["deny", "fail", "expire"].includes(answer.decision);
  const by = signatures.length > 0 && ["approve", "retry"].includes(answer?.decision ?? "") ? formatList(signatures) : answer?.by;
  const title = answer ? outcomeOf({ ...answer, by }, kind) + (agreed && edits ? ", with changes" : "") : "This is no longer open";
  const text = answer ? answer.text : plainly(refusal, request);
  if (request.held) {
    return (
      <Alert role="status" p="sm" color="yellow" icon={<IconPlayerPause size={18} />} title="Not sent yet">
        {`${title}. It is sent when the run is resumed.`}
      </Alert>
    );
  }
  return (
    <Alert
      role="status"
      p="sm"
      color={agreed ? "green" : "gray"}
      icon={agreed ? <IconCheck size={18} /> : <IconBan size={18} />}
      title={title}
    >
      {text && <Value value={text} />}
    </Alert>
  );
}
