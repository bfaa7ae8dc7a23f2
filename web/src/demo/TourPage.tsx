import { Alert, Anchor, Button, Grid, Group, Stack } from "@mantine/core";
import { Link } from "react-router";
import { refresh, type Schema, useApi } from "@/api";
import { RequestCard } from "@/inbox/RequestCard";
import { useInbox } from "@/inbox/useInbox";
import { Activity } from "@/runs/Activity";
import { ended } from "@/runs/journal";
import { useRun } from "@/runs/useRun";
import { Step } from "@/setup/Step";
import { Aside, capital, Loaded, PageHeader, plural } from "@/ui";
import { Ledger } from "./Ledger";
import { ShopChat } from "./ShopChat";

const live = { refetchInterval: 2000 };

export default function TourPage() {
  const demo = useApi("GET /demo", undefined, live);
  return (
    <>
      <PageHeader title="A tour of Pawl" description="Three steps in a small shop, whose agents may pay money only as people allow." />
      <Loaded query={demo}>
        {({ on, scripted, refunds = [] }) =>
          on ? (
            <Grid gutter="md">
              <Grid.Col span={{ base: 12, lg: 8 }}>
                <Stack>
                  {scripted && (
                    <Alert color="blue" role="note" p="sm" title="A script stands in for the model">
                      No model is connected, so a script that knows a few phrases plays the agents. The runs, the approvals and the shop's
                      records are real.
                    </Alert>
                  )}
                  <Steps />
                </Stack>
              </Grid.Col>
              <Grid.Col span={{ base: 12, lg: 4 }}>
                <Ledger refunds={refunds} />
              </Grid.Col>
            </Grid>
          ) : (
            <Aside>This server is not the demo. The command pawl demo starts one.</Aside>
          )
        }
      </Loaded>
    </>
  );
}

function Steps() {
  const runsOf = (workflow: string) => ({ query: { workflow, test: false } });
  const refund = useApi("GET /runs", runsOf("refund"), live).data?.runs[0];
  const chats = useApi("GET /runs", runsOf("shop-chat"), live).data?.runs ?? [];
  const allowance = useApi("GET /allowances", { query: { workflow: "shop-chat" } }, live).data?.allowances[0];
  const asked = useInbox().data?.requests.filter(({ run }) => chats.some(({ id }) => id === run)) ?? [];
  return (
    <>
      <Step
        number={1}
        title="Check the evidence, and approve"
        about="An agent has read a customer's mail, and wants to pay. Under each value, Pawl shows where it was seen. The reply to the customer then asks too."
        done={Boolean(refund && ended(refund.status))}
      >
        {refund && <Refund key={refund.id} id={refund.id} />}
      </Step>
      <Step
        number={2}
        title="Allow small refunds ahead of time"
        about="An allowance is an approval given ahead of time, within bounds. The accountant proposes one for the chat's small refunds."
        done={Boolean(allowance?.signers) && allowance?.status !== "pending"}
      >
        {allowance && <Allowance {...allowance} />}
      </Step>
      <Step
        number={3}
        title="Chat with the shop"
        about="Now you are a customer. A small refund is paid at once under the allowance, and a large one waits for staff."
        done={chats.some(({ status }) => ended(status))}
      >
        <ShopChat onExchange={() => void refresh("/demo", "/allowances")} />
        {asked.length > 0 && <Aside>The customer has to wait. As staff, you are asked:</Aside>}
        {asked.map(({ id }) => (
          <RequestCard key={id} id={id} />
        ))}
      </Step>
      <Group gap="xs">
        <Button component={Link} to="/workflows">
          See how the workflows are built
        </Button>
        <Button component={Link} to="/overview" variant="default">
          Open the overview
        </Button>
      </Group>
    </>
  );
}

const Onward = ({ to, children }: { to: string; children: string }) => (
  <Anchor component={Link} to={to} size="sm" mr="auto">
    {children}
  </Anchor>
);

function Refund({ id }: { id: string }) {
  const { query, ...journal } = useRun(id);
  return (
    <>
      <Loaded query={query}>{(run) => <Activity run={run} journal={journal} still />}</Loaded>
      <Onward to={`/runs/${id}`}>Inspect this run</Onward>
    </>
  );
}

function Allowance({ request, status, terms, uses }: Schema<"Allowance">) {
  if (request) return <RequestCard id={request} />;
  return (
    <>
      <Alert
        color={status === "active" ? "green" : "gray"}
        role="status"
        p="sm"
        title={`${capital(status)}, ${plural(uses, "call")} covered`}
      >
        {terms}
      </Alert>
      <Onward to="/allowances">Open the allowances</Onward>
    </>
  );
}
