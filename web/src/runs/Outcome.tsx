import { Alert } from "@mantine/core";
import { capital, messageOf, placeOf, plural, statusLooks, Value } from "@/ui";
import type { Run } from "./journal";

/** Says how a run has ended, and why. */
export function Outcome({ run: { status, error, reason, failed_items, retry_held } }: { run: Run }) {
  const { color, icon: Icon } = statusLooks[status];
  const why = error?.message ?? reason;
  const failed = failed_items ? ` with ${plural(failed_items, "failed item")}` : "";
  return (
    <Alert
      role="status"
      p="sm"
      color={color}
      icon={<Icon size={18} />}
      title={capital(status) + (error?.step ? ` at ${placeOf(error.step)}` : failed)}
    >
      {why && <Value value={messageOf(why)} />}
      {retry_held && <div>A call that is to be sent again waits until the run is resumed.</div>}
    </Alert>
  );
}
