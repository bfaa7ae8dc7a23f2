import { Button, Card, Grid, Group, Text } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { use, useMemo, useState } from "react";
import { toJSON } from "@/api";
import { download, formatDuration, formatTime, labelOf, matches, OfRun, placeOf, SearchInput, Value } from "@/ui";
import { between, type Entry } from "./journal";
import { dotted, Part } from "./parts";
import { Rows } from "./Rows";

/** The journal as it is stored, for when the steps do not tell enough. */
export function Events({ entries }: { entries: Entry[] }) {
  const run = use(OfRun);
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState(1);
  const found = useMemo(
    () => (search ? entries.filter(({ type, step, tool }) => matches(search, type, step, placeOf(step), tool)) : entries),
    [entries, search],
  );
  const entry = entries[chosen - 1];
  const start = entries[0]?.at ?? "";
  return (
    <Grid gutter="md">
      <Grid.Col span={{ base: 12, md: 6 }}>
        <Card p={0}>
          <Group p="sm" gap="xs">
            <SearchInput flex={1} hint="Filter the events" placeholder="Type, step or tool" value={search} onChange={setSearch} />
            <Button
              variant="default"
              leftSection={<IconDownload size={16} />}
              onClick={() => download(`${run}.json`, toJSON({ events: entries }, 2))}
            >
              Download
            </Button>
          </Group>
          {found.length === 0 ? (
            <Text size="sm" c="dimmed" p="sm">
              No event matches.
            </Text>
          ) : (
            <Rows label="Events" items={found} selected={found.indexOf(entry as Entry)} onSelect={({ seq }) => setChosen(seq)}>
              {({ seq, type, step, tool, at }) => (
                <>
                  <span className="run-figure" style={{ minWidth: 24 }}>
                    {seq}
                  </span>
                  {labelOf(type)}
                  <Text span inherit c="dimmed" truncate flex={1}>
                    {dotted(placeOf(step), tool)}
                  </Text>
                  <span className="run-figure">+{formatDuration(between(start, at))}</span>
                </>
              )}
            </Rows>
          )}
        </Card>
      </Grid.Col>
      <Grid.Col span={{ base: 12, md: 6 }}>
        {entry && (
          <Card component="section" aria-label={`Event ${entry.seq}`} fz="sm">
            <Part title={labelOf(entry.type)} aside={formatTime(entry.at)}>
              <Value key={entry.seq} value={entry.data} />
            </Part>
          </Card>
        )}
      </Grid.Col>
    </Grid>
  );
}
