import { Autocomplete, Badge, NativeSelect, SimpleGrid, TextInput } from "@mantine/core";
import { IconKey, IconTrash } from "@tabler/icons-react";
import { useState } from "react";
import { change, type Schema, useApi, usePages } from "@/api";
import { useKept, useOpened } from "@/kept";
import { type Role, useMe } from "@/session/me";
import { Aside, type Column, confirm, EmptyState, FormModal, Listing, NewButton, notifyError, PageHeader, Subject, When } from "@/ui";
import { RoleBadges, RolesInput } from "./roles";
import { type Issued, ShownOnce } from "./ShownOnce";

type Token = Schema<"StoreToken">;

const titleOf = ({ label, id }: Token) => label ?? `Token ${id.slice(-8)}`;

const expired = ({ expires_at }: Token) => expires_at !== undefined && Date.parse(expires_at) < Date.now();

const columns: Column<Token>[] = [
  {
    head: "Token",
    cell: (token) => (
      <Subject name={titleOf(token)} badges={expired(token) && <Badge color="red">Expired</Badge>}>
        Acts as {token.user}
      </Subject>
    ),
  },
  { head: "Roles", cell: ({ roles }) => (roles ? <RoleBadges roles={roles} /> : <Aside>Those of its user</Aside>) },
  { head: "Made", w: 140, minor: true, cell: ({ created_at }) => <When at={created_at} /> },
  { head: "Expires", w: 140, minor: true, cell: ({ expires_at }) => <When at={expires_at} otherwise="Never" /> },
];

function revoke(token: Token) {
  const remove = () => change("DELETE /tokens/{id}", { path: { id: token.id } }).catch(notifyError);
  confirm(`Revoke ${titleOf(token)}?`, "Whatever uses it is refused from now on.", "Revoke", remove);
}

export default function TokensPage() {
  const list = usePages("GET /tokens", {}, (page) => page.tokens);
  const [adding, setAdding, keeping] = useOpened<true>("token");
  const [issued, show] = useState<Issued>();
  return (
    <>
      <PageHeader title="API tokens" description="They let a script, the command line or an MCP client act as a user.">
        <NewButton onClick={() => setAdding(true)}>New token</NewButton>
      </PageHeader>
      <Listing
        {...list}
        label="API tokens"
        nameOf={({ id }) => id}
        titleOf={titleOf}
        columns={columns}
        actions={(token) => [{ label: "Revoke", icon: IconTrash, danger: true, run: () => revoke(token) }]}
        empty={
          <EmptyState icon={IconKey} title="No tokens yet">
            Make one for each program that calls Pawl, with only the roles that it needs.
          </EmptyState>
        }
      />
      {adding && keeping(<TokenDialog onIssued={show} onClose={() => setAdding(undefined)} />)}
      {issued && <ShownOnce {...issued} onClose={() => show(undefined)} />}
    </>
  );
}

const lives = [
  { value: "30d", label: "In 30 days" },
  { value: "90d", label: "In 90 days" },
  { value: "365d", label: "In a year" },
  { value: "", label: "Never" },
];

function TokenDialog({ onIssued, onClose }: { onIssued: (issued: Issued) => void; onClose: () => void }) {
  const me = useMe();
  const users = useApi("GET /users", { query: { limit: 1000 } }).data?.users ?? [];
  const [roles, setRoles] = useKept<Role[]>("roles", ["requester"]);

  async function submit({ user = "", label, expires_in }: Record<string, string>) {
    // To the server no roles means all of the user's, which an empty choice does not look like.
    if (roles.length === 0) throw new Error("Choose at least one role.");
    const { token } = await change("POST /tokens", { body: { user, label, expires_in, roles } });
    onIssued({ title: "Your new token", label: "Token", value: token, about: "Send it as a bearer token, or set it as PAWL_TOKEN." });
  }

  return (
    <FormModal title="New token" verb="Create" submit={submit} onClose={onClose}>
      <TextInput name="label" label="What it is for" placeholder="Nightly import" required autoComplete="off" data-autofocus />
      <SimpleGrid cols={2}>
        <Autocomplete
          name="user"
          label="Acts as"
          placeholder="A user, or a new name"
          defaultValue={me.name}
          data={users.map(({ name }) => name)}
          required
        />
        <NativeSelect name="expires_in" label="Expires" data={lives} defaultValue="90d" />
      </SimpleGrid>
      <RolesInput
        value={roles}
        onChange={setRoles}
        description="The token holds only these. A new user gets them, and an existing one must have them."
      />
    </FormModal>
  );
}
