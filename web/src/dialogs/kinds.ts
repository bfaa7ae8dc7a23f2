import {
  type Icon,
  IconArrowBackUp,
  IconBolt,
  IconClockPause,
  IconCode,
  IconGitFork,
  IconPencil,
  IconRepeat,
  IconSparkles,
  IconSubtask,
  IconUserCheck,
} from "@tabler/icons-react";
import type { Schema } from "@/api";

/** The key that names a step's kind. The server's list decides, so a kind that is missing below does not compile. */
export type Kind = Exclude<Schema<"DiagramCard">["kind"], "trigger" | "flow" | "unknown">;

/** What the palette, the canvas and the dialogs know of a kind. Its form is in steps/forms.tsx, which only the builder loads. */
type Description = {
  label: string;
  icon: Icon;
  color: string;
  description: string;
  /** What else people search for it by. */
  words: string;
  /** The smallest value for a new step. The key steps or tasks makes it a container. */
  blank: Record<string, unknown>;
  /** It chooses between paths, so it has no next, and cannot be a task. */
  chooses?: boolean;
  /** It lets outside content in, or acts on it. On the other cards the colour of their fields says enough. */
  exposed?: boolean;
};

/** In the order of the palette. */
export const kinds: Record<Kind, Description> = {
  agent: {
    label: "Agent",
    icon: IconSparkles,
    color: "violet",
    description: "A model follows an instruction and uses tools",
    words: "ai llm gpt claude prompt classify summarize summarise extract translate",
    blank: { agent: "" },
    exposed: true,
  },
  action: {
    label: "Action",
    icon: IconBolt,
    color: "blue",
    description: "Calls one tool with your values, without a model",
    words: "tool call",
    blank: { action: "" },
    exposed: true,
  },
  condition: {
    label: "Condition",
    icon: IconGitFork,
    color: "orange",
    description: "Chooses a path by a field or an expression",
    words: "if else switch branch filter route router decide case",
    blank: { condition: "" },
    chooses: true,
  },
  confirm: {
    label: "Confirmation",
    icon: IconUserCheck,
    color: "yellow",
    description: "Asks a person yes or no",
    words: "approve approval human review ask question",
    blank: { confirm: "" },
    chooses: true,
  },
  set: {
    label: "Set fields",
    icon: IconPencil,
    color: "gray",
    description: "Fills fields from values and expressions",
    words: "variable assign map edit transform format formula calculate",
    blank: { set: {} },
  },
  code: {
    label: "Code",
    icon: IconCode,
    color: "gray",
    description: "Fills fields with JavaScript",
    words: "javascript js script function transform sort filter group aggregate calculate",
    blank: { code: "return {}" },
  },
  wait: {
    label: "Wait",
    icon: IconClockPause,
    color: "gray",
    description: "Waits for a time, an event or a reply",
    words: "delay sleep pause timer until callback",
    blank: { wait: "1h" },
  },
  respond: {
    label: "Respond",
    icon: IconArrowBackUp,
    color: "blue",
    description: "Answers the caller of a webhook or form",
    words: "response reply return output",
    blank: { respond: {} },
  },
  tasks: {
    label: "Tasks",
    icon: IconSubtask,
    color: "pawl",
    description: "Runs tasks side by side, each when its turn comes",
    words: "parallel concurrent split merge join",
    blank: { tasks: {} },
  },
  for_each: {
    label: "For each",
    icon: IconRepeat,
    color: "green",
    description: "Repeats steps for every item of a list",
    words: "loop iterate iterator repeat foreach batch split every",
    blank: { for_each: "", steps: {} },
  },
};

/** Describes the kind of a card, if that is a step. */
export const describeKind = (kind: string | undefined) => (kind && Object.hasOwn(kinds, kind) ? kinds[kind as Kind] : undefined);

/** Returns the kinds that a new step or task can have. */
export const offeredKinds = (task: boolean) => (Object.keys(kinds) as Kind[]).filter((kind) => !(task && kinds[kind].chooses));

export const newStep = (kind: Kind) => structuredClone(kinds[kind].blank);

/** Returns a step's kind, if it has one. A library agent needs no instruction of its own. */
export function kindOf(step: unknown): Kind | undefined {
  const keys = Object.keys(step ?? {});
  return keys.find((key): key is Kind => Object.hasOwn(kinds, key)) ?? (keys.includes("use") ? "agent" : undefined);
}
