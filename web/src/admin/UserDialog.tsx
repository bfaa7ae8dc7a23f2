import { Alert, TagsInput, TextInput } from "@mantine/core";
import { change, refresh, type Schema, useApi } from "@/api";
import { useKept } from "@/kept";
import { FormModal } from "@/ui";
import { RolesInput } from "./roles";

export type User = Schema<"StoreUser">;

/** Holds only what was edited. A list is sent whole, so it must not have changed since it was read. */
function changesTo(user: User, now: Pick<User, "roles" | "groups" | "email">) {
  const edited = <T,>(list: T[], was: T[]) => (list.length === was.length && list.every((item) => was.includes(item)) ? undefined : list);
  const body = {
    roles: edited(now.roles, user.roles),
    groups: edited(now.groups, user.groups),
    email: now.email === (user.email ?? "") ? undefined : now.email,
  };
  return { header: { "If-Match": body.roles || body.groups ? user.etag : "*" }, body };
}

type Props = { user?: User; onAdded: (user: User) => Promise<unknown>; onClose: () => void };

export function UserDialog({ user, onAdded, onClose }: Props) {
  const known = useApi("GET /groups", { query: { limit: 1000 } }).data?.groups ?? [];
  const [roles, setRoles] = useKept("roles", user?.roles ?? ["requester" as const]);
  const [groups, setGroups] = useKept("groups", user?.groups ?? []);

  async function submit({ name = user?.name ?? "", email = "" }: Record<string, string>) {
    const input = user ? changesTo(user, { roles, groups, email }) : { header: { "If-None-Match": "*" }, body: { roles, groups, email } };
    const saved = await change("PUT /users/{name}", { path: { name: name.trim() }, ...input });
    await refresh("/groups");
    if (!user) await onAdded(saved);
  }

  return (
    <FormModal title={user?.name ?? "Add a user"} verb={user ? "Save" : "Add"} submit={submit} onClose={onClose}>
      {user?.subject && (
        <Alert p="sm">They sign in through your identity provider, which may set their roles and groups anew each time.</Alert>
      )}
      {!user && <TextInput name="name" label="Name" description="They sign in with it." required autoComplete="off" data-autofocus />}
      <TextInput
        name="email"
        label="Mail address"
        description="Optional. Notices of their requests go there."
        defaultValue={user?.email}
        autoComplete="off"
      />
      <RolesInput value={roles} onChange={setRoles} />
      <TagsInput
        label="Groups"
        description="Approvals can go to a group. A new name makes one."
        data={known.map(({ name }) => name)}
        value={groups}
        onChange={setGroups}
      />
    </FormModal>
  );
}
