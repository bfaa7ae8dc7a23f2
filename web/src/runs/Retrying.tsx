import { Alert } from "@mantine/core";
import { IconRefreshAlert } from "@tabler/icons-react";
import { formatDuration, messageOf, placeOf, useNow, Value } from "@/ui";
import type { Run } from "./journal";

type Retry = NonNullable<Run["retry"]>;

const failedOf = ({ error, tool }: Retry) =>
  `${tool ?? (error?.code === "model" ? "The model" : "An attempt")} failed at ${placeOf(error?.step)}`;

const causeOf = ({ error }: Retry) => messageOf(error?.message);

/** For a place that is drawn once, and so cannot count down. */
export const retryText = (retry: Retry) => `${failedOf(retry)}. Next try at ${new Date(retry.at).toLocaleTimeString()}. ${causeOf(retry)}`;

/** Says what has failed, and when it is tried again. */
export function Retrying({ retry }: { retry: Retry }) {
  const left = Date.parse(retry.at) - useNow(1000);
  return (
    <Alert color="yellow" p="sm" role="status" icon={<IconRefreshAlert size={18} />} title={failedOf(retry)}>
      <Value value={causeOf(retry)} />
      <div role="timer">
        {left > 0 ? `Next try in ${left < 10_000 ? `${Math.ceil(left / 1000)} s` : formatDuration(left)}.` : "The next try is due."}
      </div>
    </Alert>
  );
}
