/** Runs `work` one at a time, with at most one more queued. A call resolves once a run that began after it has ended. */
export function serial(work: () => Promise<void>): () => Promise<void> {
  let running = Promise.resolve();
  let queued: Promise<void> | undefined;
  const start = (): Promise<void> => {
    queued = undefined;
    return (running = work());
  };
  return () => (queued ??= running.then(start, start));
}

/** Calls `work` once a burst has been quiet for `quietMs`, and at least every `longestMs` while it lasts. */
export function debounce(work: () => void, quietMs: number, longestMs: number): { (): void; dispose(): void } {
  let timer: NodeJS.Timeout | undefined;
  let since = 0;
  const poke = (): void => {
    if (!timer) since = Date.now();
    clearTimeout(timer);
    const fire = (): void => {
      timer = undefined;
      work();
    };
    timer = setTimeout(fire, Math.min(quietMs, since + longestMs - Date.now()));
  };
  return Object.assign(poke, { dispose: () => clearTimeout(timer) });
}
