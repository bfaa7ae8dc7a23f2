import { AppShell, Box, Button, Divider, Drawer } from "@mantine/core";
import { ModalsProvider } from "@mantine/modals";
import { useState } from "react";
import { Outlet, ScrollRestoration, useLocation, useMatches } from "react-router";
import { useSession } from "@/session/me";
import { SignIn } from "@/session/SignIn";
import { useMinWidth } from "@/ui";
import type { Page } from "./area";
import { Logo } from "./Logo";
import { SideLinks, TabBar } from "./Navigation";
import { Recovery } from "./Recovery";
import { UserMenu } from "./UserMenu";

export function Shell() {
  const me = useSession();
  const full = useMatches().some((match) => (match.handle as Page | undefined)?.full);
  const phone = !useMinWidth("48em");
  // Following any link closes the menu.
  const { key } = useLocation();
  const [menuAt, setMenuAt] = useState<string>();
  if (!me) return <SignIn />;
  return (
    <ModalsProvider key={me.person}>
      <AppShell
        navbar={phone ? undefined : { width: full ? 61 : 228, breakpoint: 0 }}
        footer={phone ? { height: 58 } : undefined}
        transitionDuration={0}
      >
        <Button component="a" href="#main" className="shell-skip" pos="fixed" top={8} left={8} style={{ zIndex: 300 }}>
          Skip to the content
        </Button>
        {phone ? (
          <AppShell.Footer>
            <TabBar open={menuAt === key} onMore={() => setMenuAt(key)} />
            <Drawer opened={menuAt === key} onClose={() => setMenuAt(undefined)} title={<Logo />} position="right" size={280}>
              <div className="shell-nav">
                <SideLinks folded={false} />
                <UserMenu folded={false} />
              </div>
            </Drawer>
          </AppShell.Footer>
        ) : (
          <AppShell.Navbar p={10} className="shell-nav" aria-label="Main">
            <Box px={6} pt={6} pb="md">
              <Logo named={!full} />
            </Box>
            <AppShell.Section grow style={{ overflow: "hidden auto" }}>
              <SideLinks folded={full} />
            </AppShell.Section>
            <Divider mx={-10} mb={8} />
            <UserMenu folded={full} />
          </AppShell.Navbar>
        )}
        <AppShell.Main id="main">
          <Box
            {...(full ? { h: "calc(100dvh - var(--app-shell-footer-offset, 0px))" } : { maw: 1200, mx: "auto", p: phone ? "md" : "xl" })}
          >
            {!full && <Recovery />}
            <Outlet />
          </Box>
        </AppShell.Main>
        <ScrollRestoration />
      </AppShell>
    </ModalsProvider>
  );
}
