import "./evidence.css";
import { Badge, Text } from "@mantine/core";
import { IconSparkles, IconUserQuestion } from "@tabler/icons-react";
import type { Schema } from "@/api";
import { formatList, isStoredFile, labelOf, useFirst, visible } from "@/ui";
import { argumentsOf, type Request } from "./wording";

type Entry = Schema<"EvidenceEntry">;
type Props = { request: Request; name: string };

const shownPlaces = 4;

const places: Record<Entry["kind"], (entry: Entry) => string> = {
  field: ({ source }) => `Seen in ${labelOf(source)}`,
  file: ({ source }) => `Seen in the file ${source}`,
  result: ({ source }) => `Seen in the result of ${source}`,
  instruction: ({ source }) => `Seen in the instruction of ${labelOf(source)}`,
  withheld: () => "Seen in a part of the run that approvers do not see",
  fixed: () => "Fixed by the workflow",
  computed: () => "Computed by the workflow",
  edited: () => "Given by an approver",
  unseen: () => "The model wrote this",
  unchecked: ({ excerpt }) => `Not checked: ${excerpt}`,
};

const warns = ({ kind }: Entry) => kind === "unseen" || kind === "unchecked";

/** Says where an argument came from. What calls for a closer look comes first, and is never folded away. */
export function Evidence({ request, name }: Props) {
  const { evidence, first_time, fixed } = request;
  const files = [argumentsOf(request).find(([key]) => key === name)?.[1]].flat().every(isStoredFile);
  // A file's id says where it came from, and its other parts only repeat that.
  const repeats = ({ part }: Entry) => files && /(media_type|name|size)$/.test(part ?? "");
  const entries = evidence?.[name];
  const first = first_time?.[name] ?? [];
  const labelled = ({ kind, part }: Entry) => kind === "fixed" && !part && fixed?.includes(name);
  const seen = entries?.filter((entry) => !warns(entry) && !labelled(entry) && !repeats(entry)) ?? [];
  const unseen = entries?.filter(({ kind }) => kind === "unseen").map(({ part }) => part ?? "") ?? [];
  const unchecked = entries?.filter(({ kind }) => kind === "unchecked") ?? [];
  const { shown, more } = useFirst(seen.length, shownPlaces, "places");
  const written = entries?.length === 0 || unseen.length > 0;
  if (!written && first.length + unchecked.length + seen.length === 0) return null;
  return (
    <ul className="evidence" aria-label={`Evidence for ${labelOf(name)}`}>
      {first.length > 0 && (
        <li>
          <Badge component="span" color="orange" leftSection={<IconUserQuestion size={12} />}>
            First time
          </Badge>{" "}
          This workflow has never used <bdi>{visible(formatList(first, "disjunction"))}</bdi>
        </li>
      )}
      {written && (
        <li>
          <Badge component="span" color="yellow" leftSection={<IconSparkles size={12} />}>
            The model wrote this
          </Badge>{" "}
          <bdi>{visible(formatList(unseen))}</bdi>
        </li>
      )}
      {[...unchecked, ...seen.slice(0, shown)].map((entry, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: an entry has nothing but its place
        <Place key={index} entry={entry} />
      ))}
      {more && <li>{more}</li>}
    </ul>
  );
}

function Place({ entry }: { entry: Entry }) {
  const { kind, part, path, loose, excerpt, highlight: [start = 0, end = 0] = [] } = entry;
  const characters = [...excerpt];
  const piece = (from: number, to?: number) => visible(characters.slice(from, to).join(""));
  const place = places[kind](entry);
  return (
    <li>
      <Text span inherit c={warns(entry) ? undefined : "dimmed"} fw={warns(entry) ? 600 : undefined}>
        {part && <bdi>{visible(part)}: </bdi>}
        {visible(loose ? place.replace("Seen", "Perhaps seen") : place)}
        {path && (
          <>
            , as <bdi>{visible(path)}</bdi>
          </>
        )}
      </Text>
      {end > start && end - start < characters.length && (
        <blockquote>
          {piece(0, start)}
          <mark>{piece(start, end)}</mark>
          {piece(end)}
        </blockquote>
      )}
    </li>
  );
}

/** The same for the values of a confirmation's form, which has no room for it beside each. */
export function FormEvidence({ request }: { request: Request }) {
  return Object.keys(request.evidence ?? {}).map((name) => (
    <div key={name}>
      <Text size="xs" fw={600}>
        {labelOf(name)}
      </Text>
      <Evidence request={request} name={name} />
    </div>
  ));
}
