/** Settles as `work` does, or with `instead` once the signal has been aborted for `graceMs`. */
export function unlessStopped<T>(work: Promise<T>, signal: AbortSignal, instead: T, graceMs = 0): Promise<T> {
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const giveUp = () => (timer = setTimeout(resolve, graceMs, instead));
    if (signal.aborted) giveUp();
    else signal.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    });
  });
}
