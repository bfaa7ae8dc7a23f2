import { IconRocket } from "@tabler/icons-react";
import type { Page } from "@/shell/area";

export const pages: Page[] = [
  {
    path: "/setup",
    roles: ["admin"],
    load: () => import("./SetupPage"),
    nav: { label: "Set up", icon: IconRocket, section: "Work", order: 0, only: "fresh" },
  },
];
