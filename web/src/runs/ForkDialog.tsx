import { Alert, Button, Group, Modal, NativeSelect, Stack, Text } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useNavigate, useSearchParams } from "react-router";
import { api, type Schema, useApi } from "@/api";
import { useKept, useKeptEntries } from "@/kept";
import { ErrorNote, FieldsForm, Loaded, placeOf, plural, unplaced, useFirst, Values, valuesOf } from "@/ui";
import type { Pass, Run } from "./journal";
import { Fold, Part } from "./parts";

type Props = { run: Run; steps: string[]; passes: Pass[]; onClose: () => void };

export function ForkDialog({ run, steps, passes, onClose }: Props) {
  const navigate = useNavigate();
  const [search] = useSearchParams();
  const selected = passes.find(({ key }) => String(key) === search.get("step"))?.id.split("/")[0];
  const [from, setFrom] = useKept("from", selected ?? steps.at(-1) ?? "");
  const [entries, setEntries] = useKeptEntries("entries");
  const path = { id: run.id };
  const preview = useApi("GET /runs/{id}/fork", { path, query: { from } });
  const fork = useMutation({
    mutationFn: async () =>
      api("POST /runs/{id}/resume", { path, body: { from, ...(await valuesOf(preview.data?.fields ?? [], entries)) } }),
    onSuccess: ({ id }) => {
      onClose();
      return navigate(`/runs/${id}`);
    },
  });
  return (
    <Modal opened onClose={onClose} title="Fork this run" size="lg">
      <Stack>
        <Text size="sm" c="dimmed">
          A fork is a new run from one of the steps, with the values as they were there. It inherits no approval.
        </Text>
        <NativeSelect label="From the step" data={steps} value={from} onChange={(event) => setFrom(event.currentTarget.value)} />
        <Loaded query={preview}>
          {({ repeats, fields }) => (
            <>
              <Repeats repeats={repeats} />
              {fields.length > 0 && (
                <Fold label="Change values">
                  <Text size="sm" c="dimmed" my="xs">
                    What you leave blank stays as it was.
                  </Text>
                  <FieldsForm
                    fields={fields.map((field) => ({ ...field, default: undefined }))}
                    entries={entries}
                    onChange={setEntries}
                    error={fork.error}
                  />
                </Fold>
              )}
            </>
          )}
        </Loaded>
        <ErrorNote error={unplaced(fork.error, preview.data?.fields ?? [])} />
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button disabled={!preview.data} loading={fork.isPending || fork.isSuccess} onClick={() => fork.mutate()}>
            Start the fork
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

function Repeats({ repeats }: { repeats: Schema<"MachineRepeat">[] }) {
  const { shown, more } = useFirst(repeats.length, 10, "writes");
  if (repeats.length === 0) return <Text size="sm">Nothing was written from that step on, so a fork repeats no write.</Text>;
  return (
    <>
      <Alert color="yellow" p="sm" icon={<IconAlertTriangle size={18} />}>
        The fork may repeat {plural(repeats.length, "write")} of this run, or of those that it was forked from.
      </Alert>
      {repeats.slice(0, shown).map((repeat, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a loop may have made the same write twice
        <Part key={index} title={repeat.tool} aside={`step ${placeOf(repeat.step)}`}>
          <Values values={repeat.arguments} />
        </Part>
      ))}
      {more}
    </>
  );
}
