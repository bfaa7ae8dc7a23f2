import { Alert, Button, Group, Modal, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api, useApi } from "@/api";
import { Keep, useForget, useKept } from "@/kept";
import { ErrorNote, formatList, notify, notifyError, useMinWidth } from "@/ui";
import { type Connection, type Form, refreshConnections, type Section } from "./connection";
import { accountsIn } from "./draft";
import { Emblem } from "./Emblem";
import { blamedBy, faultsOf, inPlace } from "./faults";
import { Guide } from "./Guide";
import { Outcome } from "./Outcome";
import { Settings } from "./Settings";
import { callbackOf, type OAuth, signIn } from "./signIn";
import { useDraft } from "./useDraft";
import "./connections.css";

/** Without `connection` it adds one. `back` is the page to return to after a sign-in, if not this one. */
type Props = { form: Form; connection?: Connection; back?: string; onSaved?: (name: string) => unknown; onClose: () => void };

/** Holds the name of a connection. A new one starts with a free name, and may not take another's. */
function useName({ section, id, name: suggested }: Form, connection?: Connection) {
  const lists: Partial<Record<Section, Connection[]>> = useApi(`GET /${section}`).data ?? {};
  const [typed, setName] = useKept("name", connection?.name);
  const isTaken = (name: string) => lists[section]?.some((other) => other.name === name.trim());
  const wanted = suggested || id.slice(id.indexOf("/") + 1);
  let free = wanted;
  for (let count = 2; isTaken(free); count++) free = `${wanted}-${count}`;
  return { name: typed ?? free, setName, taken: !connection && isTaken(typed ?? free) };
}

const uses: Record<Section, string> = {
  models: "A step chooses the model by this name. One that names none gets the model called default, or else the first.",
  services: "Its tools' names start with this.",
  channels: "It shows under Connections and in the audit log.",
};

const focusFault = (form: HTMLFormElement | null) => form?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();

export function ConnectDialog(props: Props) {
  return (
    <Keep name={`connection ${props.form.id} ${props.connection?.name}`}>
      <Dialog {...props} />
    </Keep>
  );
}

function Dialog({ form: chosen, connection, back, onSaved, onClose: close }: Props) {
  const forgetTyped = useForget();
  function onClose() {
    forgetTyped();
    close();
  }
  const { section } = chosen;
  const draft = useDraft(chosen, connection?.settings);
  const { form, settings } = draft;
  const { name, setName, taken } = useName(form, connection);
  const path = { name: name.trim() };
  const [etag] = useKept("etag", connection?.etag); // of the settings that the form began with
  const redirect = callbackOf(settings.oauth as OAuth | undefined);

  const test = useMutation({
    mutationFn: async (): Promise<{ ok: boolean; message: string; sign_in?: string[] }> =>
      api(`POST /${section}/{name}/test`, { path, body: { settings } }),
    gcTime: 0,
  });
  // A channel's test tells people something, so it is made only on request.
  const saving = useMutation({
    async mutationFn(tested: boolean) {
      const found = tested && section !== "channels" ? await test.mutateAsync().catch(() => ({ ok: false, sign_in: [] })) : undefined;
      const [account] = found?.sign_in ?? [];
      if (found && !found.ok && !account) return;
      await api(`PUT /${section}/{name}`, { path, header: etag ? { "If-Match": etag } : { "If-None-Match": "*" }, body: settings });
      onClose();
      await Promise.all([refreshConnections(), onSaved?.(path.name)]);
      if (account) await signIn(path.name, account, redirect, back).catch(notifyError);
      else notify(`${path.name} is saved.`);
    },
    gcTime: 0,
  });

  const id = `${section}.${path.name}`;
  const faults = faultsOf(saving.error ?? test.error, id, draft.places);
  const failure = test.data && !test.data.ok && !test.data.sign_in?.length ? test.data.message : undefined;
  const blamed = failure && blamedBy(failure, id, draft.places);
  const atFields = { ...draft.faults, ...faults.settings, ...(blamed && { [blamed.key]: inPlace(failure) }) };

  const element = useRef<HTMLFormElement>(null);
  const refusal = saving.error ?? test.error ?? failure;
  useEffect(() => {
    if (refusal) focusFault(element.current);
  }, [refusal]);
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus({ preventScroll: true }), [opener]);

  function attempt(run: () => void) {
    saving.reset();
    if (taken) focusFault(element.current);
    else if (element.current?.reportValidity()) run();
  }
  function forget() {
    if (!saving.isPending) saving.reset();
    if (!test.isPending) test.reset();
  }
  const title = (
    <Group component="span" gap="sm" wrap="nowrap">
      <Emblem form={chosen.id} />
      {connection ? `Change ${connection.name}` : chosen.label}
    </Group>
  );
  return (
    <Modal
      opened
      title={title}
      size="lg"
      fullScreen={!useMinWidth("36em")}
      onClose={onClose}
      closeOnClickOutside={false}
      closeOnEscape={!draft.touched}
    >
      <form
        ref={element}
        className="connect-form"
        onChange={forget}
        onSubmit={(event) => {
          event.preventDefault();
          if (!saving.isPending) attempt(() => saving.mutate(true));
        }}
      >
        <Stack>
          <Guide form={form} folded={Boolean(connection)} />
          {!connection && (
            <TextInput
              label="Name"
              description={uses[section]}
              required
              autoComplete="off"
              autoCapitalize="off"
              value={name}
              onChange={(event) => setName(event.currentTarget.value)}
              error={taken ? `There is already one called ${path.name}.` : faults.name}
            />
          )}
          <Settings draft={draft} faults={atFields} redirect={redirect} />
          <Stack gap="xs" className="connect-foot">
            {connection && <Dropped connection={connection} kept={draft.accounts} />}
            <ErrorNote error={faults.rest} />
            <Outcome test={{ ...test, data: blamed ? undefined : test.data, error: undefined }} />
            <Group gap="xs" justify="end">
              <Button variant="default" mr="auto" loading={test.isPending && !saving.isPending} onClick={() => attempt(test.mutate)}>
                {section === "channels" ? "Send a test notice" : "Test"}
              </Button>
              {failure && section !== "channels" ? (
                <Button variant="default" onClick={() => saving.mutate(false)}>
                  Save anyway
                </Button>
              ) : (
                <Button variant="default" onClick={onClose}>
                  Cancel
                </Button>
              )}
              <Button type="submit" loading={saving.isPending}>
                {connection ? "Save" : "Connect"}
              </Button>
            </Group>
          </Stack>
        </Stack>
      </form>
    </Modal>
  );
}

/** Warns of the accounts that saving would remove. */
function Dropped({ connection: { name, settings = {}, used_by = [] }, kept }: { connection: Connection; kept: string[] }) {
  const dropped = accountsIn(settings).filter((account) => !kept.includes(account));
  if (dropped.length === 0) return null;
  return (
    <Alert color="yellow" p="xs">
      Saving removes {formatList(dropped.map((account) => `the account ${account}`))}.
      {used_by.length > 0 && ` A workflow that uses a removed account will fail. These use ${name}: ${formatList(used_by)}.`}
    </Alert>
  );
}
