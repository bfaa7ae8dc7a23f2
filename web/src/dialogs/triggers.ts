import {
  type Icon,
  IconAlertTriangle,
  IconApps,
  IconClock,
  IconForms,
  IconHandClick,
  IconMail,
  IconMessages,
  IconRefresh,
  IconWebhook,
} from "@tabler/icons-react";
import type { Schema } from "@/api";

/** The server's list decides, so a type that is missing below does not compile. */
export type TriggerType = Schema<"WorkflowTriggerType">;

/** What lists, the canvas and the dialog know of a type. Its form is in parts/triggerForms.tsx, which only the builder loads. */
type Description = {
  label: string;
  icon: Icon;
  about: string;
  /** What else people search for it by. */
  words: string;
  /** Whoever started the run is there to answer an agent's question. */
  attended?: boolean;
};

/** In the order of the dialog's tiles. */
export const triggers: Record<TriggerType, Description> = {
  manual: { label: "By hand", icon: IconHandClick, about: "A person starts each run", words: "manual button upload input", attended: true },
  form: { label: "Public form", icon: IconForms, about: "Anyone with the link starts a run", words: "upload page survey", attended: true },
  chat: {
    label: "Chat",
    icon: IconMessages,
    about: "Each message of a conversation starts a run",
    words: "chatbot message conversation",
    attended: true,
  },
  app: { label: "App", icon: IconApps, about: "Something new in a connected app starts a run", words: "event" },
  email: { label: "Email", icon: IconMail, about: "Each new mail starts a run", words: "mail inbox imap receive incoming" },
  webhook: { label: "Webhook", icon: IconWebhook, about: "Another system starts a run", words: "http post api endpoint receive" },
  schedule: {
    label: "Schedule",
    icon: IconClock,
    about: "Runs start at set times",
    words: "cron timer daily weekly hourly every interval time",
  },
  poll: { label: "Poll", icon: IconRefresh, about: "Each new item of a list starts a run", words: "rss feed watch" },
  failure: { label: "Failure", icon: IconAlertTriangle, about: "Each failed run of another workflow starts one", words: "error alert" },
};

/** Takes a type as it is written. One that is left out or unknown is manual, as for the server. */
export const triggerType = (written: string) => (Object.hasOwn(triggers, written) ? (written as TriggerType) : "manual");
