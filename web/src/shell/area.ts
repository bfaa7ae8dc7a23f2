import type { Icon } from "@tabler/icons-react";
import type { ComponentType } from "react";
import type { Role } from "@/session/me";

/** A screen. Each `src/NAME/area.ts` exports its own as `pages`, and the shell finds them. */
export type Page = {
  /** A fixed word must not stand where a sibling has `:name`, or it would hide whatever has that name. */
  path: string;
  /** Who may open it. An admin always may; without this, anyone who is signed in. */
  roles?: Role[];
  load: () => Promise<{ default: ComponentType }>;
  /** It fills the window, with no margins and with the navigation folded away, as a canvas needs. */
  full?: boolean;
  /** With `only` the link is there just until the server is set up, or just in the demo. */
  nav?: { label: string; icon: Icon; section: (typeof sections)[number]; order: number; badge?: ComponentType; only?: "fresh" | "demo" };
};

export const sections = ["Work", "Build", "Library", "Admin"] as const;

export const pages = Object.values(import.meta.glob<Page[]>("../*/area.ts", { eager: true, import: "pages" })).flat();
