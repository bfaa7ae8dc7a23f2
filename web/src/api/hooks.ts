import {
  MutationCache,
  QueryCache,
  QueryClient,
  type UseQueryOptions,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import { type Arguments, api, hasCode, type Input, type Output, type Route } from "./client";

const call = api as <R extends Route>(route: R, input: unknown, signal?: AbortSignal) => Promise<Output<R>>;

/** The shell shows the sign-in page once it finds nobody signed in, and a shorter menu once a role is gone. */
export function noticeLostRights(error: unknown) {
  if (hasCode(error, "unauthenticated") || hasCode(error, "forbidden")) void queries.invalidateQueries({ queryKey: ["me"] });
}

export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeLostRights }),
  mutationCache: new MutationCache({ onError: noticeLostRights }),
  defaultOptions: {
    queries: { networkMode: "always", retry: (failures, error) => failures < 2 && hasCode(error, "unavailable") },
    // Offline, a decision must fail now, and not be sent hours later.
    mutations: { networkMode: "always" },
  },
});

/** Reads again whatever is shown from routes whose path starts with one of these, such as "/runs". A search reads by POST. */
export const refresh = (...paths: string[]) =>
  queries.invalidateQueries({ predicate: ({ queryKey }) => paths.some((path) => String(queryKey[0]).includes(` ${path}`)) });

type Options<R extends Route> = Omit<UseQueryOptions<Output<R>>, "queryKey" | "queryFn">;

/** Reads a route. Its key in the cache is [route, input]. */
export function useApi<R extends Route>(route: R, ...[input, options]: Arguments<R, Options<R>>) {
  return useQuery({ queryKey: [route, input], queryFn: ({ signal }) => call(route, input, signal), ...options });
}

/** Reads a paged list. `items` holds the pages so far, and <More> loads the next. */
export function usePages<R extends Route, Item>(route: R, input: Input<R>, pick: (page: Output<R>) => Item[], refetchInterval?: number) {
  const query = useInfiniteQuery({
    queryKey: [route, input, "pages"],
    queryFn: ({ pageParam, signal }) =>
      call(route, { ...input, query: { ...(input as { query?: object }).query, cursor: pageParam } }, signal),
    initialPageParam: "",
    getNextPageParam: (page) => (page as { next?: string }).next || undefined,
    refetchInterval,
  });
  return { query, items: query.data?.pages.flatMap(pick) ?? [] };
}

/** Changes something, then refreshes the routes under the same first segment, such as /runs. */
export function useAction<R extends Route>(route: R, onSuccess?: (output: Output<R>) => void) {
  return useMutation({
    mutationFn: (input: Input<R>) => call(route, input),
    onSuccess: (output) => {
      onSuccess?.(output);
      void refresh(`/${route.split("/")[1]}`);
    },
  });
}
