import { Button, Group, Modal, Stack, Text, ThemeIcon } from "@mantine/core";
import { type Icon, IconAlertCircle, IconAlertTriangle } from "@tabler/icons-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { Clash, ClashNote } from "@/draft";
import { confirm, ErrorNote, messageOf, useMinWidth } from "@/ui";
import { useBench } from "./bench/bench";
import "./dialogs.css";

type Props = { label: string; icon: Icon; color?: string; about: string; narrow?: boolean; aside?: ReactNode; children: ReactNode };

/** What every dialog has: a heading, its part's problems, and the ways out. */
export function Frame({ label, icon: Icon, color = "gray", about, narrow, aside, children }: Props) {
  const { dirty, busy, checking, failure, fresh, nested, trail, trouble, save, settle, close } = useBench();
  const [opener] = useState(document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);
  // A row that is removed takes the focus with it, and the keys would then reach the canvas.
  const content = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (document.activeElement === document.body) content.current?.focus();
  });
  const saveButton = useRef<HTMLButtonElement>(null);
  const leave = () => (dirty ? confirm("Discard your changes?", "They are not saved yet.", "Discard", close) : close());

  // Keys stop here, so that they reach neither the canvas nor a dialog beneath.
  function onKeyDown(event: KeyboardEvent) {
    const inList = (event.target as Element).closest('[data-mantine-stop-propagation="true"], [role=menu]');
    if (event.key !== "Tab") event.stopPropagation();
    if (event.key === "Escape" && !inList && !event.nativeEvent.isComposing) leave();
    // The same key may first complete an entry of a list, which has to be saved too.
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) setTimeout(() => saveButton.current?.click());
  }

  return (
    <Modal.Root
      opened
      onClose={leave}
      onKeyDown={onKeyDown}
      closeOnEscape={false}
      fullScreen={!useMinWidth("40em")}
      size={narrow ? 560 : aside ? "min(1180px, 100%)" : 780}
      yOffset={narrow ? "9dvh" : "4dvh"}
      zIndex={190}
      // Hidden rather than gone, so that it comes back as it was left.
      style={nested && { visibility: "hidden" }}
    >
      <Modal.Overlay backgroundOpacity={0.4} />
      <Modal.Content ref={content} classNames={{ content: "dialog" }} data-checking={checking || undefined}>
        <Group className="dialog-head" wrap="nowrap" gap="sm">
          <ThemeIcon variant="light" color={color} size={38}>
            <Icon size={20} />
          </ThemeIcon>
          <div>
            <Modal.Title fw={600}>
              {trail.length > 0 && (
                <Text span inherit c="dimmed" fw={400}>
                  {trail.join(" › ")} ›{" "}
                </Text>
              )}
              {label}
            </Modal.Title>
            <Text size="xs" c="dimmed" mt={4}>
              {about}
            </Text>
          </div>
          <Modal.CloseButton aria-label="Close" />
        </Group>
        <div className="dialog-split">
          <Stack inert={Boolean(trouble)} className="dialog-body" gap="lg">
            {children}
          </Stack>
          {aside}
        </div>
        <Stack className="dialog-foot" gap="xs">
          {failure instanceof Clash ? (
            <ClashNote clash={failure} busy={busy} onKeep={(side) => settle(failure, side)} />
          ) : (
            <ErrorNote
              error={trouble ? `Not saved yet. ${messageOf(trouble)} Pawl keeps trying, also if you close this dialog.` : failure}
            />
          )}
          <Problems />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={close}>
              Cancel
            </Button>
            <Button ref={saveButton} onClick={save} loading={busy}>
              {fresh ? "Add" : trail.length > 0 ? "Done" : "Save"}
            </Button>
          </Group>
        </Stack>
      </Modal.Content>
    </Modal.Root>
  );
}

function Problems() {
  const { diagnostics } = useBench();
  const distinct = [...new Map(diagnostics.map((problem) => [problem.message, problem])).values()];
  if (distinct.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <ul className="dialog-problems" aria-label="Problems" aria-live="polite" tabIndex={0}>
      {distinct.map(({ severity, message }) => {
        const Mark = severity === "error" ? IconAlertCircle : IconAlertTriangle;
        return (
          <li key={message} data-severity={severity}>
            <Mark size={16} role="img" aria-label={severity} />
            {messageOf(message)}
          </li>
        );
      })}
    </ul>
  );
}
