import { Menu, Portal, Text } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";

export type Item = { label: string; icon: Icon; keys?: string; run: () => void };

export type Offer = { title: string; items: Item[]; at: { x: number; y: number }; opener?: Element | null };

// By default a key closes a menu too, and that would be the very key that opens it.
const presses = ["mousedown", "touchstart"];

/** A card's menu, which opens at a point of the screen. */
export function CanvasMenu({ offer: { title, items, at, opener }, onClose }: { offer: Offer; onClose: () => void }) {
  const close = () => {
    onClose();
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  };
  return (
    <Portal>
      <Menu
        opened
        clickOutsideEvents={presses}
        onClose={close}
        position="right-start"
        shadow="md"
        withInitialFocusPlaceholder={false}
        returnFocus={false}
      >
        <Menu.Target>
          <button type="button" tabIndex={-1} aria-label={title} className="builder-menu-anchor" style={{ left: at.x, top: at.y }} />
        </Menu.Target>
        <Menu.Dropdown miw={200}>
          <Menu.Label>{title}</Menu.Label>
          {items.map(({ label, icon: Icon, keys, run }) => (
            <Menu.Item
              key={label}
              aria-label={label}
              onClick={run}
              leftSection={<Icon size={16} stroke={1.75} />}
              rightSection={
                keys && (
                  <Text size="xs" opacity={0.75}>
                    {keys}
                  </Text>
                )
              }
            >
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </Portal>
  );
}
