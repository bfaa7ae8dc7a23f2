import { hasCode, noticeLostRights, Problem } from "@/api";

const firstPatience = 15_000;
const longestPause = 4000;

export const silence = new Problem("The server does not answer.", "unavailable");

/** Makes a call again and again until the server answers it. */
export class Line {
  /** A closed line sends nothing more, since that might be in another user's session. */
  closed = false;
  private attempt = new AbortController();
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private onTrouble: (trouble: Problem) => void) {}

  /** Ends the wait for an answer, or for the next try. */
  hurry = () => this.attempt.abort();

  async insist<T>(call: (signal: AbortSignal) => Promise<T>): Promise<T> {
    for (let tries = 0, patience = firstPatience; ; tries++) {
      if (this.closed) throw silence;
      const signal = this.limit(patience);
      try {
        return await call(signal);
      } catch (error) {
        noticeLostRights(error);
        if (!signal.aborted && !hasCode(error, "unavailable")) throw error;
        if (tries > 0 || signal.aborted) this.onTrouble(signal.aborted ? silence : (error as Problem));
      } finally {
        clearTimeout(this.timer);
      }
      // The server may only be slow.
      if (signal.aborted) patience *= 2;
      else await new Promise((resume) => this.limit(Math.min(500 * tries, longestPause)).addEventListener("abort", resume));
    }
  }

  private limit(milliseconds: number) {
    clearTimeout(this.timer);
    this.attempt = new AbortController();
    this.timer = setTimeout(this.hurry, Math.min(milliseconds, 600_000));
    return this.attempt.signal;
  }
}
