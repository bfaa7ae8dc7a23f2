import { Alert, Badge, Card, Group, Stack, Text, Title } from "@mantine/core";
import { createContext, use, useMemo } from "react";
import { RequestCard } from "@/inbox/RequestCard";
import { outcomeOf, requestKinds } from "@/inbox/wording";
import {
  Absent,
  Aside,
  ExternalBadge,
  FailedItemsBadge,
  formatDuration,
  formatList,
  formatTime,
  Markdown,
  placeOf,
  StatusBadge,
  useFirst,
  Value,
  Values,
} from "@/ui";
import { between, bySubject, type Entry, type EntryOf, isExternal, ofType, type Pass, type Run } from "./journal";
import { dotted, Fold, Part, Quote, usageOf, Writes } from "./parts";
import { awaited } from "./Waits";

type About = (opener: Entry) => Entry[];

const took = (nanoseconds?: unknown) => (nanoseconds ? formatDuration(Number(String(nanoseconds)) / 1e6) : "");

const shownTypes = new Set(
  "briefed retrieved prompted shortened model_replied model_failed code_ran call_opened request_opened timer_set wait_opened step_ended".split(
    " ",
  ),
);

/** All that one pass of a step read, said, called and wrote, in order. */
export function PassDetails({ run, pass, saying }: { run: Run; pass: Pass; saying?: string }) {
  const about = useMemo(() => bySubject(pass.entries), [pass.entries]);
  const stated = (run.retry ?? run).error?.message;
  const repeats = useMemo(() => repeatsOf(pass.entries, stated), [pass.entries, stated]);
  const own = pass.entries.filter(({ of, type }) => of === pass.key && shownTypes.has(type));
  const { shown, more } = useFirst(own.length, 40, "entries");
  const open = new Set(run.requests.map(({ id }) => id));
  const asks = ofType(pass.entries, "request_opened").filter(({ data }) => open.has(data.request.id));
  const { started_at: from, ended_at: to } = pass;
  return (
    <Stack>
      {asks.map(({ data: { request } }) => (
        <RequestCard key={request.id} id={request.id} />
      ))}
      <Card component="section" aria-label={`Step ${placeOf(pass.id)}`}>
        <Group gap="xs">
          <Title order={2} className="value-text">
            {placeOf(pass.id)}
          </Title>
          <StatusBadge status={pass.status} />
          <FailedItemsBadge count={pass.failed_items} />
          {pass.entries.some(({ type }) => type === "mocked") && <Badge color="gray">Mocked</Badge>}
        </Group>
        <Text size="xs" c="dimmed" mt={4}>
          {from ? dotted(formatTime(from), to && formatDuration(between(from, to)), ...usageOf(pass.usage)) : "It has not started."}
        </Text>
        <Stack mt={own.length > 0 || saying ? "md" : 0}>
          <Repeats value={repeats}>
            {own.slice(0, shown).map((entry) => (
              <Happening key={entry.seq} entry={entry} about={about} />
            ))}
          </Repeats>
          {more}
          {saying && (
            <Part title="The model is writing">
              <Markdown>{saying}</Markdown>
            </Part>
          )}
        </Stack>
      </Card>
    </Stack>
  );
}

function faultOf({ type, data }: Entry) {
  if (type === "model_failed") return data.message;
  if (type === "call_missed") return data.error;
  if (type === "timer_set") return data.retry?.message;
  if (type === "call_ended" || type === "step_ended") return data.error?.message;
}

/** Returns the entries whose error has been shown: above the steps, where it is `stated`, or by an earlier entry. */
function repeatsOf(entries: Entry[], stated = "") {
  const shown = [stated];
  return new Set(
    entries.filter((entry) => {
      const message = faultOf(entry);
      if (!message) return false;
      if (shown.some((text) => text.includes(message))) return true;
      shown.push(message);
      return false;
    }),
  );
}

const Repeats = createContext(new Set<Entry>());

function Fault({ of, lead }: { of: Entry; lead?: string }) {
  const [message, repeated] = [faultOf(of), use(Repeats).has(of)];
  if (!message || (repeated && of.type === "step_ended")) return null;
  if (repeated) return <Aside>{lead} Its error is shown above.</Aside>;
  return (
    <Alert color="red" role="note" p="xs">
      {lead}
      <Value value={message} />
    </Alert>
  );
}

function Happening({ entry, about }: { entry: Entry; about: About }) {
  switch (entry.type) {
    case "briefed":
      return (
        <Part title={<>Prompt {isExternal(entry.data.mark) && <ExternalBadge />}</>}>
          <Stack gap={6}>
            <Quote value={entry.data.prompt} />
            <Fold label="System prompt, with the instruction">
              <Quote value={entry.data.system} />
            </Fold>
          </Stack>
        </Part>
      );
    case "retrieved":
      return (
        <Fold label="What it found in its knowledge">
          <Quote value={entry.data.text} />
        </Fold>
      );
    case "prompted":
      return (
        <Part title="Pawl told the model">
          <Quote value={entry.data.text} />
        </Part>
      );
    case "shortened":
      return <Part title="The conversation was shortened to fit the model" />;
    case "model_replied": {
      const { model, text, calls, usage } = entry.data;
      return (
        <Part title="Model reply" aside={dotted(model, took(entry.data.took), ...usageOf(usage).slice(1))}>
          {text && <Quote value={text} />}
          {calls && (
            <Fold label={`It called ${formatList([...new Set(calls.map(({ name }) => name))])}`}>
              <Quote value={calls.map((call) => `${call.name} ${call.arguments}`).join("\n")} />
            </Fold>
          )}
        </Part>
      );
    }
    case "model_failed":
      return (
        <Part title="The model failed" aside={dotted(entry.data.model, took(entry.data.took))}>
          <Fault of={entry} />
        </Part>
      );
    case "code_ran":
      return (
        <Part title={entry.data.log ? "The code logged" : "The code ran"} aside={took(entry.data.took)}>
          {entry.data.log && <Quote value={entry.data.log.join("\n")} />}
        </Part>
      );
    case "call_opened":
      return <Call opened={entry} about={about} />;
    case "request_opened":
      return <Asked opened={entry} about={about} />;
    case "timer_set":
      return (
        <Part title={entry.data.retry ? "It is tried again at" : "It waits until"} aside={formatTime(entry.data.until)}>
          <Fault of={entry} />
        </Part>
      );
    case "wait_opened":
      return <Part title={`It waits for ${awaited(entry.data)}`} aside={entry.data.until && `until ${formatTime(entry.data.until)}`} />;
    case "step_ended":
      return <Ending entry={entry} />;
  }
}

function Ending({ entry }: { entry: EntryOf<"step_ended"> }) {
  const { writes, answer, response, next } = entry.data;
  const sent = response?.redirect ?? response?.file ?? response?.body;
  return (
    <>
      {writes && (
        <Part title="It wrote">
          <Writes writes={writes} />
        </Part>
      )}
      {answer && (
        <Part title="Answer">
          <Markdown>{answer}</Markdown>
        </Part>
      )}
      {response && (
        <Part title={response.redirect ? "It redirected the caller" : "It answered the caller"} aside={`Status ${response.status}`}>
          <Stack gap="xs">
            {response.headers && (
              <Quote
                value={Object.entries(response.headers)
                  .map(([name, text]) => `${name}: ${text}`)
                  .join("\n")}
              />
            )}
            {sent !== undefined && <Value value={sent} />}
          </Stack>
        </Part>
      )}
      <Fault of={entry} />
      {next && <Part title={`Next: ${next}`} />}
    </>
  );
}

function Call({ opened, about }: { opened: EntryOf<"call_opened">; about: About }) {
  const { tool, arguments: given, external } = opened.data;
  const events = about(opened);
  const ending = ofType(events, "call_ended").at(-1);
  const end = ending?.data;
  return (
    <Card p="sm" role="group" aria-label={`Call of ${tool}`}>
      <Part
        aside={took(end?.took)}
        title={
          <>
            {tool}
            {end && <StatusBadge status={end.status} />}
          </>
        }
      >
        <Stack gap="xs">
          {given && <Values values={given} external={external} />}
          {events.map((entry) => {
            if (entry.type === "request_opened") return <Asked key={entry.seq} opened={entry} about={about} />;
            if (entry.type === "call_allowed") {
              const { id, signers = [] } = entry.data.allowance;
              return <Part key={entry.seq} title={`Under allowance ${id}, signed by ${signers.join(", ")}`} />;
            }
            if (entry.type === "call_opened") return <Call key={entry.seq} opened={entry} about={about} />;
            return entry.type === "call_missed" && <Fault key={entry.seq} of={entry} lead="An attempt settled nothing." />;
          })}
          {end?.verified_by && <Absent>{`It went through, as ${end.verified_by} has found.`}</Absent>}
          {ending && <Fault of={ending} />}
          {end?.result !== undefined && (
            <Fold label="Result">
              <Value value={end.result} />
            </Fold>
          )}
        </Stack>
      </Part>
    </Card>
  );
}

function Asked({ opened, about }: { opened: EntryOf<"request_opened">; about: About }) {
  const { kind, tool, message } = opened.data.request;
  const events = about(opened);
  return (
    <Part title={requestKinds[kind].label}>
      <Stack gap={4} fz="sm">
        {!tool && <Quote value={message} />}
        {events.length === 0 && <Absent>Nobody has answered yet.</Absent>}
        {events.map((entry) => {
          if (entry.type !== "request_answered") return entry.type === "request_withdrawn" && <div key={entry.seq}>It was withdrawn.</div>;
          const { text, arguments: changed, mocked, by } = entry.data;
          return (
            <div key={entry.seq}>
              {outcomeOf({ ...entry.data, by: mocked ? "a mock" : by }, kind)} after {formatDuration(between(opened.at, entry.at))}
              {changed && ", with these values:"}
              {changed && <Values values={changed} />}
              {text && <Quote value={text} />}
            </div>
          );
        })}
      </Stack>
    </Part>
  );
}
