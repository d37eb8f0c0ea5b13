import { useEffect, useState } from "react";
import type { CrewView } from "../../server/protocol.ts";
import { api } from "../api.ts";
import { connection } from "../connection.ts";
import { useStore } from "../store.ts";
import type { Conversation } from "./model.ts";

export interface Crews {
  /** Missing until the server has answered. */
  views?: CrewView[];
  failure?: string;
}

/** The crews installed where a conversation works. */
export function useCrews(conversation: Conversation | undefined): Crews {
  const isLive = useStore(connection).status === "live";
  const { project, crew } = conversation?.latest ?? {};
  const [crews, setCrews] = useState<Crews>({});
  // Asks again when the crew changes, since it may be newly installed.
  useEffect(() => {
    if (!isLive || !project) return;
    let isWanted = true;
    api<CrewView[]>(`/crews?${new URLSearchParams({ project })}`).then(
      (views) => isWanted && setCrews({ views }),
      (error: Error) => isWanted && setCrews({ failure: error.message }),
    );
    return () => {
      isWanted = false;
    };
  }, [project, crew, isLive]);
  return crews;
}
