import { IconTargetArrow } from "@tabler/icons-react";
import type { Page } from "@/shell/area";

const roles: Page["roles"] = ["developer"];

export const pages: Page[] = [
  {
    path: "/evaluations",
    roles,
    load: () => import("./EvaluationsPage"),
    nav: { label: "Evaluations", icon: IconTargetArrow, section: "Build", order: 1.5 },
  },
  { path: "/evaluations/:id", roles, load: () => import("./EvaluationPage") },
];
