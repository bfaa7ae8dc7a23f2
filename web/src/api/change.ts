import { type Arguments, api, hasCode, type Output, type Route } from "./client";
import { refresh } from "./hooks";

/** Changes something, and returns once what is shown under the same first segment, such as /users, has been read again. */
export async function change<R extends Route>(route: R, ...rest: Arguments<R, AbortSignal>): Promise<Output<R>> {
  const shown = `/${route.split("/")[1]}`;
  const output = await api(route, ...rest).catch((error) => {
    if (hasCode(error, "stale")) void refresh(shown);
    throw error;
  });
  await refresh(shown);
  return output;
}
