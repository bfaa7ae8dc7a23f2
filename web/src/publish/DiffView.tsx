import "./publish.css";
import { Group, Text } from "@mantine/core";
import { parsePatch } from "diff";
import { useMemo } from "react";
import { useApi } from "@/api";
import { Aside, formatCount, Loaded, useFirst, visible } from "@/ui";

type Line = { sign: string; number?: number; text: string };

/** Returns a unified diff's lines, each numbered as it stands in the newer text. */
export function linesOf(diff: string): Line[] {
  return parsePatch(diff)
    .flatMap((patch) => patch.hunks)
    .flatMap((hunk, index) => {
      let next = hunk.newStart;
      const lines = hunk.lines
        .filter((line) => !line.startsWith("\\"))
        .map((line) => ({ sign: line.charAt(0), number: line.startsWith("-") ? undefined : next++, text: line.slice(1) }));
      return index > 0 ? [{ sign: "⋯", text: "" }, ...lines] : lines;
    });
}

export function DiffCounts({ lines }: { lines: Line[] }) {
  const count = (sign: string) => formatCount(lines.filter((line) => line.sign === sign).length);
  return (
    <Group component="span" gap={8} fz="xs" fw={600}>
      <Text span inherit c="var(--mantine-color-green-text)">
        {count("+")} added
      </Text>
      <Text span inherit c="var(--mantine-color-red-text)">
        {count("-")} removed
      </Text>
    </Group>
  );
}

export function DiffLines({ lines }: { lines: Line[] }) {
  const { shown, more } = useFirst(lines.length, 1000, "lines");
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <figure className="diff" aria-label="Changed lines" tabIndex={0} style={{ margin: 0 }}>
        {lines.slice(0, shown).map(({ sign, number, text }, index) => {
          const Text = sign === "+" ? "ins" : sign === "-" ? "del" : "span";
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: a line has nothing but its place
            <div key={index} data-sign={sign}>
              <span>{number}</span>
              <span>{sign}</span>
              <Text>{visible(text)}</Text>
            </div>
          );
        })}
      </figure>
      {more}
    </>
  );
}

/** Compares two texts of a workflow: by default the published version and the draft. */
export function Comparison({ name, from, to }: { name: string; from?: number; to?: number }) {
  const query = useApi("GET /workflows/{name}/diff", { path: { name }, query: { from, to } }, { gcTime: 0 });
  return <Loaded query={query}>{({ diff }) => <Diff diff={diff} />}</Loaded>;
}

export function Diff({ diff }: { diff: string }) {
  const lines = useMemo(() => linesOf(diff), [diff]);
  if (lines.length === 0) return <Aside>The two texts are the same.</Aside>;
  return (
    <>
      <DiffCounts lines={lines} />
      <DiffLines lines={lines} />
    </>
  );
}
