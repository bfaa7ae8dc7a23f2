import { Box, Group, NavLink, Stack, Text, Tooltip, UnstyledButton } from "@mantine/core";
import { IconMenu2 } from "@tabler/icons-react";
import { NavLink as RouterLink } from "react-router";
import { useApi } from "@/api";
import { useMe } from "@/session/me";
import { useFresh } from "@/setup/fresh";
import { pages, sections } from "./area";

/** Returns the links that the user can follow, in order. */
export function useLinks() {
  const me = useMe();
  const demo = useApi("GET /demo", undefined, { enabled: me.holds("developer"), staleTime: Infinity }).data?.on;
  const now = { fresh: useFresh(), demo };
  return pages
    .flatMap(({ path, nav, roles = [] }) => (nav && me.holds(...roles) && (!nav.only || now[nav.only]) ? [{ path, ...nav }] : []))
    .sort((a, b) => sections.indexOf(a.section) - sections.indexOf(b.section) || a.order - b.order);
}

export function SideLinks({ folded }: { folded: boolean }) {
  const links = useLinks();
  return [...new Set(links.map((link) => link.section))].map((section) => (
    <Stack key={section} gap={1} mb="sm">
      {!folded && section !== "Work" && (
        <Text size="xs" fw={600} c="dimmed" px="sm" py={4}>
          {section}
        </Text>
      )}
      {links
        .filter((link) => link.section === section)
        .map(({ path, label, icon: Icon, badge: Badge }) => (
          <Tooltip key={path} label={label} position="right" disabled={!folded}>
            <NavLink
              renderRoot={({ className, ...rest }) => <RouterLink to={path} className={className} {...rest} />}
              aria-label={folded ? label : undefined}
              label={!folded && label}
              px={11}
              mih={34}
              leftSection={<Icon size={18} stroke={1.75} />}
              rightSection={!folded && Badge && <Badge />}
            />
          </Tooltip>
        ))}
    </Stack>
  ));
}

/** A phone has the daily pages within a thumb's reach. */
export function TabBar({ open, onMore }: { open: boolean; onMore: () => void }) {
  return (
    <Group component="nav" aria-label="Main" h="100%" gap={0} align="stretch">
      {useLinks()
        .filter((link) => link.section === "Work")
        .slice(0, 5)
        .map(({ path, label, icon: Icon, badge: Badge }) => (
          <RouterLink key={path} to={path} className="shell-tab">
            <Box pos="relative" h={22}>
              <Icon size={22} stroke={1.75} />
              <Box pos="absolute" top={-8} left={16}>
                {Badge && <Badge />}
              </Box>
            </Box>
            {label}
          </RouterLink>
        ))}
      <UnstyledButton className="shell-tab" aria-expanded={open} onClick={onMore}>
        <IconMenu2 size={22} stroke={1.75} />
        More
      </UnstyledButton>
    </Group>
  );
}
