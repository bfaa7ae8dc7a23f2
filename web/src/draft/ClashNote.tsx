import "./clash.css";
import { Alert, type AlertProps, Button, Group, Stack, Text } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useMemo } from "react";
import { visible } from "@/ui";
import { hunks } from "./hunks";
import type { Side } from "./merge";
import type { Clash } from "./store";

type Props = { clash: Clash; busy: boolean; onKeep: (side: Side) => void } & AlertProps;

const sides = { theirs: "Theirs", mine: "Mine" };

/** Shows both sides of the lines that clash, and takes the choice between them. */
export function ClashNote({ clash, busy, onKeep, ...rest }: Props) {
  const { mine, theirs } = clash.merged;
  const places = useMemo(() => hunks(theirs, mine), [theirs, mine]);
  return (
    <Alert color="yellow" p="sm" flex="none" icon={<IconAlertTriangle size={18} />} classNames={{ body: "clash" }} {...rest}>
      <Stack gap="xs">
        <Text size="sm">{clash.message} The choice is about these lines alone: all other changes are kept, yours and theirs.</Text>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
        <section className="clash-places" aria-label="Lines that clash" tabIndex={0}>
          {places.map(({ from, to, text }) => (
            <div key={from}>
              <Lines label={`${sides.theirs}, at line ${theirs.slice(0, from).split("\n").length}`} text={theirs.slice(from, to)} />
              <Lines label={sides.mine} text={text} />
            </div>
          ))}
        </section>
        <Group gap="xs">
          {(Object.keys(sides) as Side[]).map((side) => (
            // The second half of a double click on Save may land here.
            <Button key={side} size="xs" variant="default" disabled={busy} onClick={({ detail }) => detail < 2 && onKeep(side)}>
              Keep {side}
            </Button>
          ))}
        </Group>
      </Stack>
    </Alert>
  );
}

function Lines({ label, text }: { label: string; text: string }) {
  return (
    <figure>
      <figcaption>{label}</figcaption>
      {text ? <pre>{visible(text.replaceAll("\r\n", "\n").trimEnd())}</pre> : <i>Removed</i>}
    </figure>
  );
}
