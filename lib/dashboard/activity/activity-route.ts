import { hrefOf, useRoute } from "../route.ts";
import { useStore } from "../store.ts";
import { activity } from "./activity.ts";
import type { Conversation } from "./model.ts";

export const VIEWS = { timeline: "Timeline", files: "Files", logs: "Logs" } as const;
export type View = keyof typeof VIEWS;

/** What the address says, so that Back and a reload both work. With no conversation, all are shown. */
export interface ActivityRoute {
  conversation?: Conversation;
  view: View;
}

export function useActivityRoute(): ActivityRoute {
  const { params } = useRoute();
  const view = params.get("view") ?? "";
  return {
    conversation: useStore(activity).conversations.get(params.get("conversation") ?? ""),
    view: Object.hasOwn(VIEWS, view) ? (view as View) : "timeline",
  };
}

export function hrefOfRoute({ conversation, view }: ActivityRoute): string {
  return hrefOf("activity", {
    conversation: conversation?.key,
    view: view === "timeline" ? undefined : view,
  });
}

export function goTo(route: ActivityRoute): void {
  location.assign(hrefOfRoute(route));
}
