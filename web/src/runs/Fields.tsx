import { Anchor, Card, Text } from "@mantine/core";
import { IconVariable } from "@tabler/icons-react";
import { useEffect } from "react";
import { refresh, type Schema, useApi } from "@/api";
import { Absent, EmptyState, Labelled, LabelledList, Loaded, placeOf, Value, ValueLabel } from "@/ui";
import type { Entry, Run } from "./journal";

type Props = { run: Run; entries: Entry[]; onStep?: (key: number) => void };

/** A run's fields, each with the step that wrote it. */
export function Fields({ run, ...rest }: Props) {
  const query = useApi("GET /runs/{id}/fields", { path: { id: run.id } });
  // biome-ignore lint/correctness/useExhaustiveDependencies: any event may have written a field
  useEffect(() => () => void refresh("/runs/{id}/fields"), [run.events]);
  return (
    <Loaded query={query}>
      {({ fields }) =>
        fields.length === 0 ? (
          <EmptyState
            icon={IconVariable}
            title={run.seen_as === "approver" ? "No values go with your requests" : "This workflow has no fields"}
          />
        ) : (
          <Card py="xs" maw={820}>
            <LabelledList>
              {fields.map((field) => (
                <Labelled key={field.name} label={<ValueLabel name={field.name} external={field.external ? [field.name] : []} />}>
                  {field.reason ? <Absent>{`No value: ${field.reason}`}</Absent> : <Value value={field.value} />}
                  <Text size="xs" c="dimmed">
                    <Writer field={field} fork={Boolean(run.fork_of)} {...rest} />
                  </Text>
                </Labelled>
              ))}
            </LabelledList>
          </Card>
        )
      }
    </Loaded>
  );
}

function Writer({ field, fork, entries, onStep }: Omit<Props, "run"> & { field: Schema<"MachineField">; fork: boolean }) {
  if (field.event === 0) return field.value !== undefined && "The default";
  if (field.event === 1) return !field.reason && (fork ? "Given to the fork" : "Given at the start");
  const entry = entries[field.event - 1];
  if (!entry?.step) return null;
  return (
    <>
      {field.collect ? "Last added to by " : "Written by "}
      {onStep ? (
        <Anchor component="button" inherit underline="always" onClick={() => onStep(entry.of)}>
          {placeOf(entry.step)}
        </Anchor>
      ) : (
        placeOf(entry.step)
      )}
    </>
  );
}
