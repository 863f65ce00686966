import { AsyncLocalStorage } from "node:async_hooks";

const reads = new AsyncLocalStorage<Map<string, Promise<Buffer>>>();
let open = 0;

/** Within `work`, git is asked each question once. It is for judging many tasks at one moment, and never around a run. */
export async function sharingGitReads<T>(work: () => Promise<T>): Promise<T> {
  open++;
  try {
    return await reads.run(new Map(), work);
  } finally {
    // While it is on, every promise in the process costs more, other extensions' too.
    if (--open === 0) reads.disable();
  }
}

export function sharedRead(question: unknown[], ask: () => Promise<Buffer>): Promise<Buffer> {
  const known = reads.getStore();
  if (!known) return ask();
  const key = JSON.stringify(question);
  const answer = known.get(key) ?? ask();
  known.set(key, answer);
  return answer;
}
