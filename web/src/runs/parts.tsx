import "./runs.css";
import { Group, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import type { Schema } from "@/api";
import {
  Absent,
  capital,
  formatCost,
  formatCount,
  Labelled,
  LabelledList,
  plural,
  type Status,
  statusLooks,
  Value,
  ValueLabel,
} from "@/ui";
import { isExternal } from "./journal";

export function StatusIcon({ status }: { status: Status }) {
  const { color, icon: Icon } = statusLooks[status];
  return <Icon size={16} role="img" aria-label={capital(status)} color={`var(--mantine-color-${color}-text)`} style={{ flex: "none" }} />;
}

type Usage = { input_tokens: number; output_tokens: number; cost?: unknown; unpriced_calls?: number; model_calls: number };

/** A call whose price is not known is never shown as free. */
export function partCost(cost: unknown, unpriced = 0) {
  if (unpriced === 0) return formatCost(cost);
  return Number(String(cost)) > 0 ? `over ${formatCost(cost)}` : "no price";
}

export const costOf = ({ cost, unpriced_calls }: Usage) => partCost(cost, unpriced_calls);

export const usageOf = (usage?: Usage) =>
  usage?.model_calls
    ? [
        plural(usage.model_calls, "model call"),
        `${formatCount(usage.input_tokens)} tokens in, ${formatCount(usage.output_tokens)} out`,
        costOf(usage),
      ]
    : [];

export const dotted = (...parts: unknown[]) => parts.filter(Boolean).join(" · ");

export function Part({ title, aside, children }: { title: ReactNode; aside?: ReactNode; children?: ReactNode }) {
  return (
    <div>
      <Group justify="space-between" gap="2px 0.5rem" mb={4}>
        <Group gap={6} fz="sm" fw={600} className="value-text">
          {title}
        </Group>
        <Text span size="xs" c="dimmed">
          {aside}
        </Text>
      </Group>
      {children}
    </div>
  );
}

/** Text exactly as a model read or wrote it. */
export const Quote = ({ value }: { value: unknown }) => (
  <div className="run-quote">
    <Value value={value} />
  </div>
);

export function Fold({ label, children }: { label: string; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="run-fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{label}</summary>
      {open && children}
    </details>
  );
}

export function Writes({ writes }: { writes: Schema<"JournalWrite">[] }) {
  return (
    <LabelledList>
      {writes.map(({ field, value, mark, reason }) => (
        <Labelled key={field} label={<ValueLabel name={field} external={isExternal(mark) ? [field] : []} />}>
          {reason ? <Absent>{`No value: ${reason}`}</Absent> : <Value value={value} />}
        </Labelled>
      ))}
    </LabelledList>
  );
}
