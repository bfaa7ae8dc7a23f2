import { IconTools } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { type Entry, type Offered, picking, picture, serviceOf, useOffers } from "@/search/entries";
import { Search } from "@/search/Search";
import { useBench } from "../bench/bench";

type Props = {
  /** An action calls one tool, a poll one that reads, and a toolset cannot hold another. */
  offer: "one" | "reading" | "tools" | "toolsets";
  taken?: string[];
  onPick: (name: string) => void;
};

/** Searches the tools, also those of apps that are not connected yet. Its child is the button that opens it. */
export function ToolPicker({ children, ...props }: Props & { children: (open: () => void) => ReactNode }) {
  const [opened, setOpened] = useState(false);
  return (
    <>
      {children(() => setOpened(true))}
      {opened && <ToolSearch {...props} onClose={() => setOpened(false)} />}
    </>
  );
}

function ToolSearch({ offer, taken = [], onPick, onClose }: Props & { onClose: () => void }) {
  const { flows, root, surroundings } = useBench();
  const { offered, connecting, ...state } = useOffers(surroundings?.accounts, flows);
  const tools = offered.filter(
    ({ name, event, reads }) => !event && (offer === "reading" ? reads : offer !== "one" || serviceOf(name) !== "plan"),
  );
  const toolsets = root.at("toolsets").keys.map((name) => ({ name, title: name, group: "Toolsets", icon: picture(IconTools), boost: 4 }));
  const all = [...(offer === "toolsets" ? toolsets : []), ...tools, ...(offer === "one" || offer === "reading" ? [] : wildcards(tools))];
  const entries: Entry[] = [...all.filter(({ name }) => !taken.includes(name)).map((each) => picking(each, onPick)), ...connecting];
  return (
    <Search title="Tools" hint="Search tools" placeholder="Search by name, app or task" entries={entries} onClose={onClose} {...state} />
  );
}

function wildcards(tools: Offered[]): Offered[] {
  return [...Map.groupBy(tools, ({ name }) => serviceOf(name))].flatMap(([service, [first, second]]) => {
    if (!first || !second) return [];
    const description = `Every tool of ${service}, also those that it gets later`;
    const mark = first.connect && first.mark;
    return { ...first, name: `${service}.*`, title: `${service}.*`, description, mark, boost: (first.boost ?? 0) - 1 };
  });
}
