import { useQuery } from "@tanstack/react-query";
import { api, toJSON } from "@/api";
import { useBench } from "./bench";

/** The keys of a trigger that decide which item is the sample. */
const deciding = ["type", "on", "action", "with", "items", "pages", "order", "at"];

/** Holds the newest item that a poll or an app's trigger finds. That calls the vendor, so only `refetch` reads it. */
export function useSample() {
  const { root, text } = useBench();
  return useQuery({
    queryKey: ["POST /preview/sample", toJSON([root.at("accounts").value, ...deciding.map((key) => root.at("trigger", key).value)])],
    queryFn: ({ signal }) => api("POST /preview/sample", { body: text }, signal),
    enabled: false,
    retry: false,
  });
}
