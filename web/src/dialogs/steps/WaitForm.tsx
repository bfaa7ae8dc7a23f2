import { useState } from "react";
import { useBench } from "../bench/bench";
import { hasExpression } from "../bench/fields";
import type { Slot } from "../bench/slot";
import { Amount, Line, Modes } from "../inputs/basic";
import { Columns, Section } from "../inputs/layout";
import { ValueInput } from "../inputs/ValueInput";
import { ResultFills } from "../samples/ResultFills";
import { Next, Target } from "./paths";

const waits = { time: "For a time", date: "Until a date", field: "As a field says", event: "For an event", reply: "For a reply" };

type Mode = keyof typeof waits;

const blanks: Partial<Record<Mode, unknown>> = { event: { event: "", timeout: "3d" }, reply: { reply_to: "", timeout: "3d" } };

function modeOf(wait: Slot): Mode {
  if (wait.keys.length > 0) return wait.keys.includes("reply_to") ? "reply" : "event";
  return hasExpression(wait.value) ? "field" : /^\d{4}-/.test(wait.text) ? "date" : "time";
}

export function WaitForm() {
  const { slot } = useBench();
  const wait = slot.at("wait").or("");
  const [first] = useState(modeOf(wait));
  const [mode, setMode] = useState(first);
  function change(to: typeof mode) {
    setMode(to);
    wait.set(to === first ? wait.was : (blanks[to] ?? ""));
    for (const key of ["result", "on_timeout"]) slot.at(key).set(to === first ? slot.at(key).was : undefined);
  }
  return (
    <>
      <Modes label="Wait" modes={waits} value={mode} onChange={change} />
      {mode === "time" && (
        <Amount
          slot={wait}
          label="Length of time"
          description="Such as 90s, 1h30m, 3d or 2w. The wait outlasts a restart."
          inputMode="text"
        />
      )}
      {mode === "date" && (
        <Line
          slot={wait}
          label="Date"
          description="If it has passed, the run goes straight on"
          placeholder="2030-01-31 or 2030-01-31T09:00:00+01:00"
        />
      )}
      {mode === "field" && (
        <ValueInput slot={wait} label="Field or expression" description="It gives a date, a length of time or a number of seconds" />
      )}
      {(mode === "event" || mode === "reply") && <Awaited reply={mode === "reply"} />}
      <Next />
    </>
  );
}

function Awaited({ reply }: { reply: boolean }) {
  const { slot, path } = useBench();
  const wait = slot.at("wait");
  const gives = reply
    ? "The mail is result, with from, subject, body and attachments."
    : "The event's payload is result, so {{ result.amount }} is its amount.";
  return (
    <>
      {reply ? (
        <ValueInput
          slot={wait.at("reply_to").or("")}
          label="Sent mail"
          description="The message_id that mail.send returned. The reply must come from someone who was written to."
          placeholder="{{ sent_id }}"
        />
      ) : (
        <>
          <Line
            code
            slot={wait.at("event").or("")}
            label="Event"
            description="Its name, as the sender or callback() gives it"
            placeholder="payment"
          />
          <ValueInput
            slot={wait.at("key")}
            label="Key"
            description="Which one it is about. A callback needs none."
            placeholder="{{ order }}"
          />
        </>
      )}
      <Columns>
        <Line slot={wait.at("timeout")} label="Time to wait" placeholder="Until the run is stopped" />
        {path.at(-2) !== "tasks" && <Target slot={slot.at("on_timeout")} label="If the time is up" unset="The step fails" />}
      </Columns>
      <Section title="Result" about={gives}>
        <ResultFills slot={slot.at("result")} />
      </Section>
    </>
  );
}
