import { useEffect, useState } from 'preact/hooks';
import { view } from './view';

/** Asks the host while the caller is on screen. The last answer stays up until the next one, and a late one is dropped. */
export function useFetch<T>(fetch: () => Promise<T>, inputs: unknown[]): T | undefined {
  const [answer, setAnswer] = useState<T>();
  useEffect(() => {
    let current = true;
    void fetch().then((value) => {
      if (current) setAnswer(value);
    });
    return () => {
      current = false;
    };
  }, inputs);
  return answer;
}

/** A report, fetched again whenever the conversation has changed. */
export const useReport = <T>(fetch: () => Promise<T>): T | undefined =>
  useFetch(fetch, [view.conversation.id, view.revision]);

/** While `stale`, the results are those of an earlier query: good enough to show, but not to act on with Enter. */
export function useSearch<T>(query: string | undefined, search: (query: string) => Promise<T[]>) {
  const answer = useFetch(
    async () => ({ query, results: query === undefined ? undefined : await search(query) }),
    [query],
  );
  return { results: answer?.results, stale: answer?.query !== query };
}
