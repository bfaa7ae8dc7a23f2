import "../dialogs.css";
import { ActionIcon, Button, type ButtonProps, Group, Menu, Stack, Text, TextInput, Title } from "@mantine/core";
import { type Icon, IconChevronDown, IconChevronRight, IconPlus, IconX } from "@tabler/icons-react";
import { type ComponentProps, type ReactNode, useId, useState } from "react";

type Titled = { title: string; about?: ReactNode; children?: ReactNode };

export function Section({ title, about, action, children }: Titled & { action?: ReactNode }) {
  const id = useId();
  return (
    <Stack role="group" aria-labelledby={id} gap="xs">
      <Group justify="space-between" wrap="nowrap" align="flex-end">
        <div>
          <Title order={3} size="sm" id={id}>
            {title}
          </Title>
          {about && <Hint>{about}</Hint>}
        </div>
        {action}
      </Group>
      {children}
    </Stack>
  );
}

/** Holds what most people leave alone. `held` opens it and keeps it so, as an error within it must. */
export function Disclosure({ title, opened: atFirst, held, children }: Titled & { opened?: boolean; held?: boolean }) {
  const [opened, setOpened] = useState(Boolean(atFirst));
  if (held && !opened) setOpened(true);
  const Chevron = opened ? IconChevronDown : IconChevronRight;
  return (
    <Stack gap="sm">
      <Quiet color="gray" leftSection={<Chevron size={14} />} aria-expanded={opened} onClick={() => setOpened(!opened)}>
        {title}
      </Quiet>
      {opened && <Stack className="dialog-inset">{children}</Stack>}
    </Stack>
  );
}

export const Columns = ({ children }: { children: ReactNode }) => <div className="dialog-columns">{children}</div>;

export const Row = ({ children }: { children: ReactNode }) => <div className="dialog-row">{children}</div>;

export const Hint = ({ children }: { children: ReactNode }) => (
  <Text size="xs" c="dimmed" style={{ overflowWrap: "anywhere" }}>
    {children}
  </Text>
);

type Pressed = ButtonProps & Omit<ComponentProps<"button">, keyof ButtonProps>;

export const Quiet = (props: Pressed) => <Button variant="subtle" size="compact-sm" fw={500} w="fit-content" flex="none" {...props} />;

export const AddButton = (props: Pressed) => <Quiet leftSection={<IconPlus size={14} />} {...props} />;

type IconProps = { label: string; icon?: Icon; disabled?: boolean; onClick: () => void };

/** A button at the end of a row. Without an icon it is the one that removes. */
export function RowButton({ label, icon: Icon = IconX, ...rest }: IconProps) {
  return (
    <ActionIcon variant="subtle" color="gray" my={4} bg={rest.disabled ? "none" : undefined} aria-label={label} title={label} {...rest}>
      <Icon size={16} />
    </ActionIcon>
  );
}

export type Offer = { label: string; detail?: string; icon?: Icon; onPick: () => void };

type OffersProps = { offers: Offer[]; note?: string; returnFocus?: boolean; children: ReactNode };

/** A menu of things to add or insert. Its child is the button. */
export function Offers({ offers, note, returnFocus, children }: OffersProps) {
  return (
    <Menu shadow="md" position="bottom-start" returnFocus={returnFocus ?? true} withInitialFocusPlaceholder={false}>
      <Menu.Target>{children}</Menu.Target>
      <Menu.Dropdown mah={300} miw={200} maw="min(30rem, 92vw)" style={{ overflowY: "auto" }}>
        {offers.length === 0 && <Menu.Item disabled>There is none to choose</Menu.Item>}
        {offers.map(({ label, detail, icon: Icon, onPick }) => (
          <Menu.Item
            key={label}
            aria-label={label}
            onClick={onPick}
            leftSection={Icon && <Icon size={16} />}
            rightSection={
              detail && (
                <Text size="xs" c="dimmed" maw="min(12rem, 35vw)" truncate>
                  {detail}
                </Text>
              )
            }
          >
            {label}
          </Menu.Item>
        ))}
        {note && <Menu.Label>{note}</Menu.Label>}
      </Menu.Dropdown>
    </Menu>
  );
}

/** Asks for a name that no list can offer. */
export function AddByName({ label, onAdd }: { label: string; onAdd: (name: string) => void }) {
  const [name, setName] = useState<string>();
  if (name === undefined) return <AddButton onClick={() => setName("")}>{label}</AddButton>;
  const finish = () => {
    if (name.trim()) onAdd(name.trim());
    setName(undefined);
  };
  return (
    <TextInput
      autoFocus
      aria-label={`${label}: its name`}
      placeholder="Its name, then Enter"
      maw={260}
      value={name}
      onChange={(event) => setName(event.currentTarget.value)}
      onBlur={finish}
      onKeyDown={(event) => event.key === "Enter" && finish()}
    />
  );
}
