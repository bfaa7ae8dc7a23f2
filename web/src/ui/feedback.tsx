import { Alert, type AlertProps, List, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { notifications } from "@mantine/notifications";
import { IconAlertTriangle } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Problem } from "@/api";

/** Returns an error's message as a sentence. One that starts with a name such as order_id keeps it as it is. */
export const messageOf = (error: unknown) =>
  (error instanceof Error ? error.message : String(error)).replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());

/** Shows an error, with a workflow's diagnostics if it has them. Without an error it shows nothing. */
export function ErrorNote({ error, ...rest }: { error: unknown } & AlertProps) {
  if (!error) return null;
  const diagnostics = (error instanceof Problem && error.diagnostics) || [];
  const lines = [...new Set(diagnostics.map((d) => (d.step ? `${d.step}: ${d.message}` : d.message)))];
  return (
    <Alert color="red" icon={<IconAlertTriangle size={18} />} p="sm" {...rest}>
      {lines.length > 0 ? (
        <List size="sm">
          {lines.map((line) => (
            <List.Item key={line}>{line}</List.Item>
          ))}
        </List>
      ) : (
        <Text size="sm" style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
          {messageOf(error)}
        </Text>
      )}
    </Alert>
  );
}

const closeButtonProps = { "aria-label": "Dismiss" };

export const notify = (message: string) => void notifications.show({ message, closeButtonProps, withBorder: true, role: "status" });

export const notifyError = (error: unknown) =>
  void notifications.show({ message: messageOf(error), color: "red", autoClose: 10_000, closeButtonProps, withBorder: true });

/** With this on the focused button, Escape reaches no dialog beneath. */
const keepsEscape = { "data-mantine-stop-propagation": true };

/** Asks before something that cannot be undone. `verb` labels the button that does it. */
export function confirm(title: string, consequence: ReactNode, verb: string, onConfirm: () => void, onClose?: () => void) {
  const id = modals.openConfirmModal({
    title,
    children: (
      <Text component="div" size="sm">
        {consequence}
      </Text>
    ),
    labels: { confirm: verb, cancel: "Cancel" },
    confirmProps: { color: "red", ...keepsEscape },
    cancelProps: keepsEscape,
    closeButtonProps: { "aria-label": "Close", ...keepsEscape },
    onKeyDown: ({ key }) => key === "Escape" && modals.close(id),
    onConfirm,
    onClose,
  });
}

/** Is `confirm` for work that waits for the answer. */
export const agrees = (title: string, consequence: ReactNode, verb: string) =>
  new Promise<boolean>((answer) =>
    confirm(
      title,
      consequence,
      verb,
      () => answer(true),
      () => answer(false),
    ),
  );
