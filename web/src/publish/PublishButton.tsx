import { Button } from "@mantine/core";
import { IconRocket } from "@tabler/icons-react";
import { useState } from "react";
import { useDraft } from "@/draft";
import { notifyError } from "@/ui";
import { PublishDialog } from "./PublishDialog";

export function PublishButton() {
  const { reload } = useDraft();
  const [state, setState] = useState<"closed" | "opening" | "open">("closed");

  // What is typed must be saved before the server reviews the draft.
  async function open() {
    setState("opening");
    try {
      await reload();
      setState("open");
    } catch (error) {
      notifyError(error);
      setState("closed");
    }
  }

  return (
    <>
      <Button leftSection={<IconRocket size={16} />} aria-busy={state === "opening"} onClick={open}>
        Publish
      </Button>
      {state === "open" && <PublishDialog onClose={() => setState("closed")} />}
    </>
  );
}
