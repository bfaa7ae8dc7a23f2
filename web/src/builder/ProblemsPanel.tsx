import { Group, Stack, Text, UnstyledButton } from "@mantine/core";
import { IconAlertCircleFilled, IconAlertTriangleFilled, IconCircleCheck } from "@tabler/icons-react";
import { nameOf, type Path } from "@/canvas/graph";
import { same } from "@/dialogs/bench/slot";
import { useDraft } from "@/draft";
import { EmptyState, messageOf, useFirst } from "@/ui";

type Props = { onLine: (line: number) => void; onPart?: (path: Path, card?: string) => void };

const partNames: Record<string, string> = { fields: "Field", toolsets: "Toolset" };

const nameOfPart = (part?: Path) =>
  part?.length === 0 ? "Settings" : part && part.length > 1 ? `${partNames[String(part.at(-2))] ?? ""} ${part.at(-1)}` : "Workflow";

/** Lists what check finds. A problem opens the dialog that holds its key, or else its line of the text. */
export function ProblemsPanel({ onLine, onPart }: Props) {
  const { diagnostics, canvas } = useDraft();
  const first = useFirst(diagnostics.length, 50, "problems");
  if (diagnostics.length === 0) {
    return (
      <EmptyState icon={IconCircleCheck} title="No problems">
        Every change is checked as you make it.
      </EmptyState>
    );
  }
  const sorted = diagnostics.toSorted((a, b) => a.severity.localeCompare(b.severity));
  return (
    <Stack p="sm" gap="xs">
      <ul className="builder-list">
        {sorted.slice(0, first.shown).map(({ severity, line, column, step, message, ...problem }) => {
          const part = problem.part as Path | undefined;
          const card = canvas?.cards.find(({ id, path }) => id === step || same(path, part));
          const [Icon, color] = severity === "error" ? [IconAlertCircleFilled, "red"] : [IconAlertTriangleFilled, "yellow"];
          return (
            <li key={`${line}:${column} ${step} ${message}`}>
              <UnstyledButton w="100%" onClick={() => (part && onPart ? onPart(part, card?.id) : onLine(line))}>
                <Group gap={6} wrap="nowrap">
                  <Icon size={15} role="img" aria-label={severity} color={`var(--mantine-color-${color}-text)`} style={{ flex: "none" }} />
                  <span className="builder-name">{card ? nameOf(card) : nameOfPart(part)}</span>
                  <Text size="xs" c="dimmed" ml="auto" flex="none">
                    line {line}
                  </Text>
                </Group>
                <Text size="sm" style={{ overflowWrap: "anywhere" }}>
                  {messageOf(message)}
                </Text>
              </UnstyledButton>
            </li>
          );
        })}
      </ul>
      {first.more}
    </Stack>
  );
}
