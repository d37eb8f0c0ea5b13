import { useEffect, useMemo, useState } from "react";
import { useStore } from "../store.ts";
import { activity } from "./activity.ts";
import type { Entry } from "./model.ts";
import { Search } from "./search.ts";

const SLICE_MS = 20;

export interface Results {
  /** Missing for a blank query. While a new query is being searched, the last one's stay. */
  found?: ReadonlySet<Entry>;
  /** The query that `found` answers. */
  query?: string;
  isSearching: boolean;
}

/** The entries that match a query. The object is new whenever they may have changed. */
export function useSearch(query: string): Results {
  const { touched } = useStore(activity);
  const eventCount = touched.length;
  const search = useMemo(() => (query.trim() ? new Search(query, touched) : undefined), [query, touched]);
  const [finished, setFinished] = useState<{ search?: Search }>({});

  useEffect(() => {
    if (!search || eventCount === 0)
      return setFinished((last) => (last.search === search ? last : { search }));
    let timer: ReturnType<typeof setTimeout>;
    const work = (): void => {
      if (search.advance(SLICE_MS)) setFinished({ search });
      else timer = setTimeout(work);
    };
    timer = setTimeout(work);
    return () => clearTimeout(timer);
  }, [search, eventCount]);

  return useMemo(
    () => ({
      found: search && finished.search?.found,
      query: search && finished.search?.query,
      isSearching: search !== finished.search,
    }),
    [search, finished],
  );
}
