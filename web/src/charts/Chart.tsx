import "./charts.css";
import { Card, Group, Text, Title } from "@mantine/core";
import { useState } from "react";
import type { Slot, Tally } from "./slots";

export type Measure = {
  title: string;
  note: string;
  color: string;
  of: (tally: Tally) => number;
  format: (figure: number, tally?: Tally) => string;
};

/** One bar for each hour or day. Pointing at a bar puts its figure in the place of the whole period's. */
export function Chart({ measure: { title, note, color, of, format }, slots, whole }: { measure: Measure; slots: Slot[]; whole: Tally }) {
  const [pointed, setPointed] = useState<number>();
  const slot = slots[pointed ?? -1];
  const top = Math.max(...slots.map(({ tally }) => of(tally)));
  return (
    <Card component="section" aria-label={title}>
      <Title order={2} size="h4" c="dimmed" fw={500}>
        {title}
      </Title>
      <Group gap="xs" align="baseline" wrap="nowrap">
        <Text fz={26} fw={600} lts="-0.02em" flex="none">
          {format(of(slot?.tally ?? whole), slot?.tally ?? whole)}
        </Text>
        <Text size="xs" c="dimmed" truncate>
          {slot?.label ?? note}
        </Text>
      </Group>
      <div className="chart-axis" aria-hidden>
        <span />
        {top > 0 && format(top)}
      </div>
      <ol className="chart-bars" onPointerLeave={() => setPointed(undefined)}>
        {slots.map(({ start, label, tally }, index) => (
          <li key={start.getTime()} onPointerEnter={() => setPointed(index)}>
            <div
              role="img"
              aria-label={`${label}: ${format(of(tally), tally)}`}
              style={{ height: of(tally) > 0 ? `max(2px, ${(100 * of(tally)) / top}%)` : 0, background: `var(--mantine-color-${color}-5)` }}
            />
          </li>
        ))}
      </ol>
      <div className="chart-axis" aria-hidden>
        <span>{slots[0]?.label}</span>
        <span>{slots.at(-1)?.label}</span>
      </div>
    </Card>
  );
}
