import { Button, Group, Modal, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useKeptInputs } from "@/kept";
import { ErrorNote } from "./feedback";

type Props = {
  title: string;
  verb: string;
  size?: string;
  /** Gets the named inputs' texts. The dialog closes if it succeeds, and otherwise shows why and keeps what was typed. */
  submit: (texts: Record<string, string>) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
};

export function FormModal({ title, verb, size, submit, onClose, children }: Props) {
  const saving = useMutation({ mutationFn: submit, onSuccess: onClose, gcTime: 0 });
  const inputs = useKeptInputs();
  return (
    <Modal opened title={title} size={size} onClose={onClose} closeOnClickOutside={false} closeOnEscape={!inputs.touched}>
      <form
        {...inputs.props}
        onSubmit={(event) => {
          event.preventDefault();
          saving.mutate(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
        }}
      >
        <Stack>
          {children}
          <ErrorNote error={saving.error} />
          <Group justify="end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={saving.isPending}>
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
