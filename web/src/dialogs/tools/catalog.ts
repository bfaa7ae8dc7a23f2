import type { Schema } from "@/api";
import { serviceOf, useServices } from "@/search/entries";
import { useBench } from "../bench/bench";
import type { Slot } from "../bench/slot";
import type { Parameter } from "./parameters";

export type Tool = Schema<"ToolSpec">;

/** What an entry under `tools` or an `action` stands for. */
export type Reach = {
  name: string;
  /** Undefined for a wildcard, a toolset, or a name that the catalog lacks. */
  tool?: Tool;
  several: boolean;
  /** Whether it may change something, and so needs approval by default. A tool that is not known is taken to. */
  writes: boolean;
  parameters: Parameter[];
  /** Whether it may take parameters beside those. */
  open: boolean;
};

export { serviceOf };

export const toolOf = (binding: Slot) => binding.long("tool").at("tool").text.trim();

/** Returns the services' tools, as the workflow's accounts have them, together with the workflow's flows. */
export function useCatalog() {
  const { flows, flow_forms, root, surroundings } = useBench();
  const { data, error, isPending } = useServices(surroundings?.accounts);
  const services: Schema<"Service">[] = [...(data?.services ?? []), { name: "flow", accounts: [], tools: flows, forms: flow_forms }];
  const tools = services.flatMap((service) => service.tools);
  const formOf = ({ name }: Tool) => services.find((service) => service.name === serviceOf(name))?.forms?.[name] ?? [];
  const toolsets = root.at("toolsets");
  const matching = (name: string) => tools.filter((tool) => tool.name === name || `${serviceOf(tool.name)}.*` === name);

  function reach(name: string): Reach {
    const isToolset = toolsets.keys.includes(name);
    const reached = isToolset ? toolsets.at(name).items.map(toolOf).flatMap(matching) : matching(name);
    const several = isToolset || name.endsWith(".*");
    const each = reached.flatMap(formOf);
    return {
      name,
      tool: several ? undefined : reached[0],
      several,
      writes: each.length === 0 || each.some(({ asks }) => asks),
      parameters: [...new Map(each.flatMap(({ parameters }) => parameters.map((one) => [one.name, one] as const))).values()],
      open: each.length === 0 || each.some(({ open }) => open),
    };
  }
  return { services, toolsets, reach, error, loading: isPending };
}
