import { Alert, Stack, Text } from "@mantine/core";
import { IconHistory } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Schema } from "@/api";
import { labelOf, placeOf, plural, RelativeTime, textOf, Value, visible } from "@/ui";

type Precedent = Schema<"JournalPrecedent">;

/** What was denied or written before an open request, so that nobody takes it for a fresh one. */
export function History({ request: { history, open, run } }: { request: Schema<"Request"> }) {
  if (!history || !open) return null;
  const { denials = [], writes = [], more_denials = 0, more_writes = 0 } = history;
  const list = (title: string, color: string, entries: Precedent[], more: number, say: (entry: Precedent) => ReactNode) =>
    entries.length > 0 && (
      <Alert role="note" p="sm" color={color} icon={<IconHistory size={18} />} title={title}>
        <Stack gap="xs">
          {entries.map((entry, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: two entries may be alike in all else
            <div key={index}>
              <Text size="sm" className="value-text">
                {say(entry)}, <RelativeTime at={entry.at} />
                {entry.run !== run && ", before this run was forked"}
              </Text>
              <Details entry={entry} />
            </div>
          ))}
          {more > 0 && <Text size="sm">And {plural(more, "earlier one", "earlier ones")}.</Text>}
        </Stack>
      </Alert>
    );
  return (
    <>
      {list("This step was denied before", "red", denials, more_denials, ({ by }) => (by ? `Denied by ${by}` : "Nobody answered in time"))}
      {list("This tool was already used", "yellow", writes, more_writes, ({ step, unsure }) =>
        unsure ? `Perhaps by step ${placeOf(step)}` : `By step ${placeOf(step)}`,
      )}
    </>
  );
}

function Details({ entry: { arguments: given = {}, reason, withheld } }: { entry: Precedent }) {
  const values = Object.entries(given).map(([name, value]) => `${labelOf(name)}: ${textOf(value).slice(0, 200)}`);
  return (
    <>
      <Text size="xs" lineClamp={3} style={{ overflowWrap: "anywhere" }}>
        {withheld ? "Its values were for other approvers." : visible(values.join(" · "))}
      </Text>
      {reason && <Value value={reason} />}
    </>
  );
}
