import { Avatar, type MantineColorScheme, Menu, NavLink, useMantineColorScheme } from "@mantine/core";
import { IconCheck, IconDeviceDesktop, IconKey, IconLogout, IconMessages, IconMoon, IconSun } from "@tabler/icons-react";
import { Link } from "react-router";
import { api } from "@/api";
import { keepFor } from "@/kept";
import { useMe } from "@/session/me";
import { notifyError } from "@/ui";

const schemes = [
  ["light", "Light", IconSun],
  ["dark", "Dark", IconMoon],
  ["auto", "As the device", IconDeviceDesktop],
] satisfies [MantineColorScheme, string, unknown][];

async function signOut() {
  await api("DELETE /session");
  keepFor("");
  location.assign("/signin"); // a fresh page keeps nothing of the user in memory
}

export function UserMenu({ folded }: { folded: boolean }) {
  const me = useMe();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  return (
    <Menu position="top-start" width={208} shadow="md">
      <Menu.Target>
        <NavLink
          component="button"
          aria-label={`Account of ${me.name}`}
          px={6}
          noWrap
          label={!folded && me.name}
          description={!folded && me.roles.join(", ")}
          leftSection={<Avatar size={28} color="pawl" name={me.name} aria-hidden />}
        />
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Theme</Menu.Label>
        {schemes.map(([scheme, label, Icon]) => (
          <Menu.Item
            key={scheme}
            leftSection={<Icon size={16} />}
            rightSection={scheme === colorScheme && <IconCheck size={16} />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item component={Link} to="/password" leftSection={<IconKey size={16} />}>
          Change password
        </Menu.Item>
        <Menu.Item component={Link} to="/linked-accounts" leftSection={<IconMessages size={16} />}>
          Linked accounts
        </Menu.Item>
        <Menu.Item leftSection={<IconLogout size={16} />} onClick={() => signOut().catch(notifyError)}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
