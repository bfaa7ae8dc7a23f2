import { Alert, Button, Group, TextInput } from "@mantine/core";
import { change, useAction, useApi } from "@/api";
import { useOpened } from "@/kept";
import { useMe } from "@/session/me";
import { ErrorNote, FormModal, formatList, formatTime } from "@/ui";

/** The start of a day, or of a later one, where the user is. */
function midnight(day: string, later = 0) {
  const at = new Date(`${day}T00:00`);
  at.setDate(at.getDate() + later);
  return at.toISOString();
}

export function AwayButton() {
  const { name } = useMe();
  const [opened, open, keeping] = useOpened<true>("deputy");
  const submit = async ({ deputy = "", from, until = "" }: Record<string, string>) =>
    change("POST /users/{name}/deputy", { path: { name }, body: { deputy, from: from && midnight(from), until: midnight(until, 1) } });
  return (
    <>
      <Button variant="default" onClick={() => open(true)}>
        Name a deputy
      </Button>
      {opened &&
        keeping(
          <FormModal title="While you are away" verb="Name the deputy" submit={submit} onClose={() => open(undefined)}>
            <TextInput name="deputy" label="Deputy" description="The user who sees and answers your requests." required data-autofocus />
            <Group grow align="flex-start">
              <TextInput name="from" type="date" label="First day" description="Now, if left empty." />
              <TextInput name="until" type="date" label="Last day" description="It is included." required />
            </Group>
          </FormModal>,
        )}
    </>
  );
}

/** Says who answers for the user, and for whom they do. */
export function DeputyNote() {
  const path = { name: useMe().name };
  const { deputy, from = "", until = "", stands_in_for = [] } = useApi("GET /users/{name}/deputy", { path }).data ?? {};
  const end = useAction("DELETE /users/{name}/deputy");
  if (!deputy && stands_in_for.length === 0) return null;
  return (
    <Alert color="blue" role="note" p="sm" mb="md">
      {stands_in_for.length > 0 && <div>You also answer for {formatList(stands_in_for)}, as their deputy.</div>}
      {deputy && (
        <Group justify="space-between" gap="xs">
          {`${deputy} answers for you from ${formatTime(from)} until ${formatTime(until)}.`}
          <Button size="xs" variant="default" loading={end.isPending} onClick={() => end.mutate({ path })}>
            End this
          </Button>
        </Group>
      )}
      <ErrorNote error={end.error} />
    </Alert>
  );
}
