import { IconSitemap } from "@tabler/icons-react";
import type { Page } from "@/shell/area";

export const pages: Page[] = [
  {
    path: "/workflows",
    roles: ["developer"],
    load: () => import("./WorkflowsPage"),
    nav: { label: "Workflows", icon: IconSitemap, section: "Build", order: 1 },
  },
  { path: "/new-workflow", roles: ["developer"], load: () => import("./NewWorkflowPage") },
];
