import { Badge, type BadgeProps, Tooltip } from "@mantine/core";
import {
  type Icon,
  IconAlertTriangle,
  IconBan,
  IconCheck,
  IconFlask,
  IconHourglass,
  IconLock,
  IconPlayerPlay,
  IconPlayerSkipForward,
  IconPlayerStop,
  IconTrash,
  IconWorld,
} from "@tabler/icons-react";
import type { Schema } from "@/api";
import { capital, plural } from "./format";

export type Status = Schema<"JournalStatus">;

export const statusLooks: Record<Status, { color: string; icon: Icon }> = {
  running: { color: "blue", icon: IconPlayerPlay },
  waiting: { color: "yellow", icon: IconHourglass },
  succeeded: { color: "green", icon: IconCheck },
  failed: { color: "red", icon: IconAlertTriangle },
  denied: { color: "orange", icon: IconBan },
  refused: { color: "orange", icon: IconBan },
  stopped: { color: "gray", icon: IconPlayerStop },
  discarded: { color: "gray", icon: IconTrash },
  skipped: { color: "gray", icon: IconPlayerSkipForward },
};

export function StatusBadge({ status, ...rest }: { status: Status } & BadgeProps) {
  const { color, icon: Icon } = statusLooks[status];
  return (
    <Badge color={color} leftSection={<Icon size={12} stroke={2.5} />} miw="max-content" {...rest}>
      {capital(status)}
    </Badge>
  );
}

const explained = (label: string, color: string, Icon: Icon, meaning: string) => (props: BadgeProps) => (
  <Tooltip label={meaning}>
    <Badge component="span" color={color} leftSection={<Icon size={12} />} miw="max-content" {...props}>
      {label}
    </Badge>
  </Tooltip>
);

export const ExternalBadge = explained("External", "violet", IconWorld, "This comes from outside, such as a mail or a web page. Check it.");

/** Counts the items that a for_each has skipped, if there are any. */
export const FailedItemsBadge = ({ count }: { count?: number }) =>
  count ? <Badge color="orange">{plural(count, "failed item")}</Badge> : null;

export const TestBadge = explained("Test", "gray", IconFlask, "A test run changes nothing outside Pawl.");

export const FixedBadge = explained("Fixed", "gray", IconLock, "The workflow sets this. No agent can change it.");

const demos: Record<string, string> = {
  shop: "the built-in demo shop, whose refunds move no money",
  mail: "the built-in demo mailbox, which sends nothing",
};

/** Says which built-in demos a run or a request uses. */
export const demoNote = (services: string[]) => `This uses ${services.map((service) => demos[service]).join(", and ")}.`;

export function DemoBadge({ services }: { services?: string[] }) {
  if (!services?.length) return null;
  return (
    <Tooltip label={demoNote(services)}>
      <Badge component="span" color="blue" miw="max-content">
        Demo {services.join(", ")}
      </Badge>
    </Tooltip>
  );
}
