import { Badge, Title } from "@mantine/core";
import { IconLink, IconPencil, IconTrash, IconUserCheck, IconUserOff } from "@tabler/icons-react";
import { useState } from "react";
import { api, change, refresh, usePages } from "@/api";
import { useOpened } from "@/kept";
import { useMe } from "@/session/me";
import { type Action, Aside, confirm, Listing, NewButton, notifyError, PageHeader, Subject } from "@/ui";
import { RoleBadges } from "./roles";
import { type Issued, ShownOnce } from "./ShownOnce";
import { type User, UserDialog } from "./UserDialog";

function sanctions({ name, disabled, etag }: User): Action[] {
  const path = { name };
  // Enabling gives back all their rights, so those must be the ones that are shown.
  const header = { "If-Match": disabled ? etag : "*" };
  const toggle = () => change("PUT /users/{name}", { path, header, body: { disabled: !disabled } }).catch(notifyError);
  const remove = () =>
    change("DELETE /users/{name}", { path, header: { "If-Match": etag } }).then(() => refresh("/groups", "/tokens"), notifyError);
  return [
    disabled
      ? { label: "Enable", icon: IconUserCheck, run: toggle }
      : {
          label: "Disable",
          icon: IconUserOff,
          run: () => confirm(`Disable ${name}?`, "Their sessions and tokens stop working until you enable them.", "Disable", toggle),
        },
    {
      label: "Remove",
      icon: IconTrash,
      danger: true,
      run: () =>
        confirm(
          `Remove ${name}?`,
          "Their tokens go with them. Their runs and their lines in the audit log stay, and do not pass to a later user of this name.",
          "Remove",
          remove,
        ),
    },
  ];
}

export default function UsersPage() {
  const me = useMe();
  const list = usePages("GET /users", {}, (page) => page.users);
  const [editing, edit, keeping] = useOpened<{ user?: User }>("user");
  const [issued, show] = useState<Issued>();

  const invite = ({ name }: User) =>
    api("POST /users/{name}/link", { path: { name } }).then(({ token }) => {
      const about = `Send this to ${name}. It signs them in once, within a day, and lets them choose a password.`;
      show({ title: `Sign-in link for ${name}`, label: "Link", value: `${location.origin}/signin#link=${token}`, about });
    }, notifyError);

  return (
    <>
      <PageHeader title="Users" description="Roles say what someone may do. Groups say which requests are theirs.">
        <NewButton onClick={() => edit({})}>Add a user</NewButton>
      </PageHeader>
      <Listing
        {...list}
        label="Users"
        nameOf={({ name }) => name}
        columns={[
          {
            head: "Name",
            cell: (user) => (
              <Subject name={user.name} onClick={() => edit({ user })} badges={<Marks user={user} mine={user.name === me.name} />}>
                {user.email}
              </Subject>
            ),
          },
          { head: "Roles", cell: ({ roles }) => (roles.length > 0 ? <RoleBadges roles={roles} /> : <Aside>None</Aside>) },
          { head: "Groups", minor: true, cell: ({ groups }) => <Aside>{groups.join(", ") || "–"}</Aside> },
        ]}
        actions={(user) => [
          { label: "Edit", icon: IconPencil, run: () => edit({ user }) },
          !user.disabled && !user.subject && { label: "Make a sign-in link", icon: IconLink, run: () => invite(user) },
          ...(user.name === me.name ? [] : sanctions(user)),
        ]}
        empty={null}
      />
      <Groups />
      {editing && keeping(<UserDialog {...editing} onAdded={invite} onClose={() => edit(undefined)} />)}
      {issued && <ShownOnce {...issued} onClose={() => show(undefined)} />}
    </>
  );
}

const Marks = ({ user, mine }: { user: User; mine: boolean }) => (
  <>
    {mine && <Badge color="blue">You</Badge>}
    {user.subject && <Badge color="gray">Single sign-on</Badge>}
    {user.disabled && <Badge color="red">Disabled</Badge>}
  </>
);

function Groups() {
  const list = usePages("GET /groups", {}, (page) => page.groups);
  return (
    <>
      <Title order={2} mt="xl" mb="sm">
        Groups
      </Title>
      <Listing
        {...list}
        label="Groups"
        nameOf={({ name }) => name}
        columns={[
          { head: "Name", w: "31%", cell: ({ name }) => <Subject name={name} /> },
          { head: "Members", cell: ({ members }) => members.join(", ") },
        ]}
        empty={<Aside p="md">There are none yet. Edit a user and give them a group, such as finance.</Aside>}
      />
    </>
  );
}
