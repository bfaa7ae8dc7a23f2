import { Badge, Box, Button, Card, Group, Progress, SimpleGrid, Stack, Text, Title } from "@mantine/core";
import { IconTicket } from "@tabler/icons-react";
import { Link } from "react-router";
import { change, type Output, usePages } from "@/api";
import { useOpened } from "@/kept";
import {
  Aside,
  capital,
  confirm,
  EmptyState,
  formatDuration,
  formatList,
  Loaded,
  labelOf,
  More,
  NewButton,
  notify,
  notifyError,
  PageHeader,
  plural,
  visible,
} from "@/ui";
import { NewAllowance } from "./NewAllowance";
import { Suggestions } from "./Suggestions";

type Allowance = Output<"GET /allowances/{id}">;

const colors: Partial<Record<Allowance["status"], string>> = { active: "green", pending: "yellow", suspended: "orange" };

export default function AllowancesPage() {
  const { query, items } = usePages("GET /allowances", {}, (page) => page.allowances, 10_000);
  const [adding, setAdding, keeping] = useOpened<true>("allowance");
  return (
    <Box maw={820}>
      <PageHeader title="Allowances" description="Approvals given ahead of time, for calls within bounds.">
        <NewButton onClick={() => setAdding(true)}>New allowance</NewButton>
      </PageHeader>
      <Suggestions />
      <Loaded query={query}>
        {() =>
          items.length === 0 ? (
            <EmptyState icon={IconTicket} title="No allowances">
              Where a workflow permits it, its approvers can sign for small, usual calls once. All others still ask.
            </EmptyState>
          ) : (
            <Stack>
              {items.map((allowance) => (
                <AllowanceCard key={allowance.id} allowance={allowance} />
              ))}
            </Stack>
          )
        }
      </Loaded>
      <More query={query} />
      {adding && keeping(<NewAllowance onClose={() => setAdding(undefined)} />)}
    </Box>
  );
}

function revoke({ id }: Allowance) {
  confirm("Revoke this allowance?", "It ends at once and for good, and its calls ask again.", "Revoke", () =>
    change("DELETE /allowances/{id}", { path: { id } }).then(() => notify("The allowance is revoked."), notifyError),
  );
}

function AllowanceCard({ allowance }: { allowance: Allowance }) {
  const { workflow, step, status, reason, terms, signers, proposer, request, uses, calls, totals = {}, used, per } = allowance;
  const title = `${labelOf(workflow)}, step ${step}`;
  const span = per ? ` in the last ${formatDuration(per / 1e6)}` : "";
  const facts = [
    `Proposed by ${proposer}`,
    signers && `signed by ${formatList(signers)}`,
    status !== "pending" && `${plural(uses, "call")} covered`,
  ];
  return (
    <Card component="section" aria-label={title}>
      <Stack gap="sm">
        <Group justify="space-between" align="flex-start" wrap="nowrap">
          <Title order={2} fz="md" className="value-text">
            {title}
          </Title>
          <Badge color={colors[status] ?? "gray"} flex="none">
            {status === "pending" ? "To be signed" : capital(status)}
          </Badge>
        </Group>
        <Text size="sm" className="value-text">
          {visible(terms)}
        </Text>
        {reason && (
          <Text size="sm" fw={600} className="value-text">
            {visible(reason)}
          </Text>
        )}
        {status === "active" && (
          <SimpleGrid cols={{ base: 1, xs: 2 }}>
            {calls && <Meter label={`Calls${span}`} used={used.calls} most={calls} />}
            {Object.entries(totals).map(([name, most]) => (
              <Meter key={name} label={`${labelOf(name)}${span}`} used={used.totals?.[name] ?? 0} most={most} />
            ))}
          </SimpleGrid>
        )}
        <Group justify="space-between" gap="xs">
          <Aside>{facts.filter(Boolean).join(" · ")}</Aside>
          <Group gap="xs">
            {request && (
              <Button component={Link} to={`/requests/${request}`} size="xs" variant="light">
                Open its request
              </Button>
            )}
            {allowance.revocable && (
              <Button size="xs" variant="default" onClick={() => revoke(allowance)}>
                Revoke
              </Button>
            )}
          </Group>
        </Group>
      </Stack>
    </Card>
  );
}

function Meter({ label, used, most }: { label: string; used: number; most: number }) {
  return (
    <div>
      <Group justify="space-between" gap="xs" mb={4} wrap="nowrap">
        <Aside>{label}</Aside>
        <Text size="sm" fw={600} flex="none">{`${used} of ${most}`}</Text>
      </Group>
      <Progress aria-label={label} value={(100 * Number(String(used))) / Number(String(most))} />
    </div>
  );
}
