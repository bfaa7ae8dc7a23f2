import { Alert, Button, Group, Text } from "@mantine/core";
import { IconDatabaseExclamation } from "@tabler/icons-react";
import { type Input, useAction, useApi } from "@/api";
import { useMe } from "@/session/me";
import { confirm, ErrorNote, plural, RelativeTime } from "@/ui";

/** Tells developers and admins of a restored database, until an admin ends the recovery. */
export function Recovery() {
  const me = useMe();
  const { data } = useApi("GET /recovery", undefined, { enabled: me.holds("developer") });
  if (!data?.open) return null;
  return (
    <Alert color="yellow" icon={<IconDatabaseExclamation size={18} />} title="This database was restored from a backup" mb="lg">
      <Text size="sm">
        Pawl noticed {data.restored_at && <RelativeTime at={data.restored_at} />}. A write that may have been made since the backup waits in
        the inbox as a doubt. That concerns {plural(data.runs, "unfinished run")}.
        {data.notices > 0 && ` Pawl also holds ${plural(data.notices, "notice")} that it may have sent before.`} Users, tokens and workflows
        are as they were then: revoke again what was revoked since.
      </Text>
      {me.holds("admin") && <Endings held={data.notices > 0} />}
    </Alert>
  );
}

function Endings({ held }: { held: boolean }) {
  const end = useAction("POST /recovery/end");
  const choice = (label: string, onClick: () => void) => (
    <Button variant="default" size="xs" disabled={end.isPending} onClick={onClick}>
      {label}
    </Button>
  );
  const ending = (body: Input<"POST /recovery/end">["body"]) => () => end.mutate({ body });
  const risk = "No further write will ask. If the original did anything after it was copied, that is done again.";
  return (
    <>
      <Group gap="xs" mt="sm">
        {held && choice("Send the notices", ending({ notices: "send" }))}
        {held ? choice("Drop the notices", ending({ notices: "drop" })) : choice("Dismiss", ending({}))}
        {choice("It was only moved", () => confirm("Was the database only moved?", risk, "Stop asking", ending({ moved: true })))}
      </Group>
      <ErrorNote error={end.error} mt="sm" />
    </>
  );
}
