import { Alert } from "@mantine/core";
import { capital, messageOf, placeOf, plural, statusLooks, Value } from "@/ui";
import type { Run } from "./journal";

/** Says how a run has ended, and why. */
export function Outcome({ run: { status, error, reason, failed_items } }: { run: Run }) {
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
    </Alert>
  );
}
