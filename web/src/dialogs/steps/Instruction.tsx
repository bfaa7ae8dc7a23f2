import { Group, Stack, Text } from "@mantine/core";
import { IconArrowBackUp, IconSparkles } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api";
import { ErrorNote } from "@/ui";
import { useBench } from "../bench/bench";
import type { Slot } from "../bench/slot";
import { Quiet } from "../inputs/layout";
import { ValueInput } from "../inputs/ValueInput";

/** An agent's instruction. `optional` is for a step whose library agent has one already. */
export function Instruction({ slot, optional, plain }: { slot: Slot; optional?: boolean; plain?: boolean }) {
  const { workflow, step } = useBench();
  const [rewrite, setRewrite] = useState<{ from: string; to: string }>();
  const improve = useMutation({
    mutationFn: (instruction: string) => api("POST /instructions/improve", { body: { instruction, workflow, step } }),
    onSuccess: ({ instruction }, from) => {
      // What was typed in the meantime wins.
      slot.update((now) => (String(now) === from ? instruction : now));
      setRewrite({ from, to: instruction });
    },
  });
  const empty = slot.text.trim() === "";
  return (
    <Stack gap={6}>
      <ValueInput
        slot={slot}
        rows={4}
        label="Instruction"
        plain={plain}
        placeholder={
          optional ? "Anything to add to the library agent's own instruction" : "What it is responsible for, and what it has to check"
        }
      />
      <Group gap="xs" justify="flex-end">
        {empty && !optional && (
          <Text size="xs" c="var(--mantine-color-yellow-text)" flex={1}>
            Without an instruction, the agent can only guess what to do.
          </Text>
        )}
        {rewrite?.to === slot.text && rewrite.from !== rewrite.to && (
          <Quiet color="gray" leftSection={<IconArrowBackUp size={14} />} onClick={() => slot.set(rewrite.from)}>
            Undo
          </Quiet>
        )}
        <Quiet
          leftSection={<IconSparkles size={14} />}
          disabled={empty}
          loading={improve.isPending}
          onClick={() => improve.mutate(slot.text)}
        >
          Improve with AI
        </Quiet>
      </Group>
      <ErrorNote error={improve.error} />
    </Stack>
  );
}
