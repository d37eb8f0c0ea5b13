import { posix } from "node:path";
import { sha256 } from "../../base/digest.ts";

export interface Site {
  /** The origin that the site is published at. */
  url: string;
  baseUrl: string;
  /** The catalogue's place below the base path. */
  route: string;
  trailingSlash: boolean;
  /** Whether this catalogue writes the files that belong at the top of a site. */
  ownsRoot: boolean;
}

/** The URL segment below which the catalogue keeps all that is not a skill's page. No skill can have this id. */
export const OWN = "-";

/** The address of a page, given its steps below the catalogue. */
export function pageAddress({ baseUrl, route, trailingSlash }: Site, ...steps: string[]): string {
  const path = posix.join(baseUrl, route, ...steps, "/");
  return trailingSlash || path === baseUrl ? path : path.slice(0, -1);
}

/** The path, from the top of the site, of a file that the catalogue serves. */
export function ownFile({ route }: Site, ...steps: string[]): string {
  return posix.join(".", route, OWN, ...steps);
}

/** The folder, from the top of the site, that holds `llms.txt` and `.well-known`. */
export function rootOf({ ownsRoot, route }: Site): string {
  return ownsRoot ? "." : posix.join(".", route);
}

export function digest(content: string | Uint8Array): string {
  return sha256(content).slice(0, 12);
}

/**
 * One segment of an address, in ASCII that every router, host and disk leaves alone.
 * Where that loses letters, a digest of the text keeps it apart from its like.
 */
export function urlSegment(text: string): string {
  const plain = text.replace(/[^a-z\d-]+/gi, "-").replace(/^-+|-+$/g, "");
  const segment = plain.toLowerCase().slice(0, 100);
  return segment && !/[^ -~]/.test(text)
    ? segment
    : [segment, digest(text).slice(0, 6)].filter(Boolean).join("-");
}

/** Hands out each segment once, numbering those that are asked for again. */
export function uniqueSegments(): (segment: string) => string {
  const taken = new Set<string>();
  return (wanted) => {
    let segment = wanted;
    for (let copy = 2; taken.has(segment); copy++) segment = `${wanted}-${copy}`;
    taken.add(segment);
    return segment;
  };
}
