import { IconRoute } from "@tabler/icons-react";
import type { Page } from "@/shell/area";

export const pages: Page[] = [
  {
    path: "/tour",
    roles: ["developer"],
    load: () => import("./TourPage"),
    nav: { label: "Tour", icon: IconRoute, section: "Work", order: 0, only: "demo" },
  },
];
