import { Store } from "../store.ts";
import type { Conversation, Entry } from "./model.ts";

/** What lies over the page. With `rolesOf`, the palette offers only that conversation's roles. */
export type Overlay = { type: "palette"; rolesOf?: Conversation } | { type: "entry"; entry: Entry };

export const overlay = new Store<{ shown?: Overlay }>({});

export function showOverlay(shown: Overlay | undefined): void {
  overlay.update((state) => Object.assign(state, { shown }));
}

export function showEntry(entry: Entry): void {
  showOverlay({ type: "entry", entry });
}

export function closeOverlay(): void {
  showOverlay(undefined);
}
