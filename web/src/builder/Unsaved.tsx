import { Alert, Button, Group, Modal, Text } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useEffect } from "react";
import { useBlocker } from "react-router";
import { Clash, ClashNote, useDraft, useDraftStore } from "@/draft";
import { messageOf, notifyError } from "@/ui";

/** Says why a change is not saved, and keeps the user from leaving it behind unawares. */
export function Unsaved() {
  const store = useDraftStore();
  const { unsaved, obstacle, saving } = useDraft();
  const blocker = useBlocker(unsaved);
  useEffect(() => {
    if (blocker.state === "blocked" && !unsaved) blocker.proceed();
  }, [blocker, unsaved]);
  if (!obstacle) return null;
  return (
    <>
      {obstacle instanceof Clash ? (
        <ClashNote radius={0} clash={obstacle} busy={saving > 0} onKeep={(side) => store.settle(obstacle, side).catch(notifyError)} />
      ) : (
        <Alert color="red" radius={0} p="sm" flex="none" icon={<IconAlertTriangle size={18} />} title="Your changes are not saved">
          <Group gap="xs">
            <Text size="sm" mr="auto">
              {messageOf(obstacle)} {saving > 0 && "Pawl keeps trying."}
            </Text>
            <Button size="xs" variant="default" onClick={saving > 0 ? store.line.hurry : store.flush}>
              Try again
            </Button>
          </Group>
        </Alert>
      )}
      <Modal opened={blocker.state === "blocked"} onClose={() => blocker.reset?.()} title="Leave without saving?">
        <Text size="sm">Your last changes are not saved. They come back if you open this workflow again before you close the tab.</Text>
        <Group justify="end" gap="xs" mt="md">
          <Button variant="default" onClick={() => blocker.reset?.()}>
            Stay
          </Button>
          <Button color="red" onClick={() => blocker.proceed?.()}>
            Leave
          </Button>
        </Group>
      </Modal>
    </>
  );
}
