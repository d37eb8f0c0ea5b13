import { useSyncExternalStore } from "react";

/** State that lives outside React. It may be changed in place, since copying a long log for each event is too slow. */
export class Store<State> {
  readonly state: State;
  readonly #listeners = new Set<() => void>();
  #version = 0;

  constructor(state: State) {
    this.state = state;
  }

  update(change: (state: State) => void): void {
    change(this.state);
    this.#version++;
    for (const listener of this.#listeners) listener();
  }

  readonly version = (): number => this.#version;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };
}

/** The state, with the component drawn again whenever it changes. */
export function useStore<State>(store: Store<State>): State {
  useSyncExternalStore(store.subscribe, store.version);
  return store.state;
}
