import type { Schema } from "@/api";

export type Tally = Omit<Schema<"StoreHourTally">, "hour">;
export type Slot = { start: Date; label: string; tally: Tally };

const keys = ["runs", "succeeded", "failed", "cost", "decided", "waited_ms", "unpriced"] as const;

export const sum = (tallies: Tally[]) =>
  Object.fromEntries(keys.map((key) => [key, tallies.reduce((total, tally) => total + Number(String(tally[key])), 0)])) as Tally;

export const meanWait = ({ decided, waited_ms }: Tally) => (decided > 0 ? waited_ms / decided : 0);

/** Returns the starts of the last 24 hours, or of the last days, in the browser's time zone. */
export function startsOf(days: number, now: Date) {
  const count = days === 1 ? 24 : days;
  const hour = new Date(now).setMinutes(0, 0, 0);
  return Array.from({ length: count }, (_, index) => {
    const ago = count - 1 - index;
    return days === 1 ? new Date(hour - ago * 3_600_000) : new Date(now.getFullYear(), now.getMonth(), now.getDate() - ago);
  });
}

export function slotsOf(starts: Date[], hourly: boolean, hours: Schema<"StoreHourTally">[]): Slot[] {
  const format = new Intl.DateTimeFormat(undefined, hourly ? { hour: "numeric", minute: "2-digit" } : { day: "numeric", month: "short" });
  const times = hours.map(({ hour }) => Date.parse(hour));
  return starts.map((start, index) => {
    const end = starts[index + 1]?.getTime() ?? Infinity;
    const within = hours.filter((_, at) => (times[at] as number) >= start.getTime() && (times[at] as number) < end);
    return { start, label: format.format(start), tally: sum(within) };
  });
}
