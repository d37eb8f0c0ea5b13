// What the guard remembers of a fact that is tied to content. It belongs to a work tree, not to a conversation.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../../base/errors.ts";
import { parseJsonObject } from "../../base/json.ts";
import { writeFileAtomic } from "../../base/write-file.ts";
import { fingerprint } from "../fingerprint.ts";
import { createFolder, folderPath, PRIVATE_FILE } from "../store.ts";
import type { Content } from "./content.ts";

const VERSION = 1;

export interface Subject {
  root: string;
  crew: string;
  fact: string;
}

interface Records {
  /** The last verdict of a role that gives the fact. */
  note: {
    file: string;
    /** Missing if the verdict was against the fact, or the content could not be read. */
    content?: Content;
    error?: string;
    /** The other facts whose files were there. They count for as long as the note does, also once archived. */
    alongside?: string[];
  };
  /** When a role that cannot give the fact last set out to write its file. */
  "other-writer": { time: number };
}

const keyOf = ({ root, crew, fact }: Subject): string => JSON.stringify([root, crew, fact]);
const fileName = (kind: string, subject: Subject): string => `${fingerprint(keyOf(subject))}.${kind}.json`;

/** A damaged record counts as none, so it can never approve anything. */
export function readRecord<Kind extends keyof Records>(
  kind: Kind,
  subject: Subject,
): Records[Kind] | undefined {
  const text = unlessMissing(() =>
    readFileSync(join(folderPath("evidence"), fileName(kind, subject)), "utf8"),
  );
  const stored = parseJsonObject(text ?? "");
  return stored?.version === VERSION && stored.key === keyOf(subject) ? (stored as Records[Kind]) : undefined;
}

export function writeRecord<Kind extends keyof Records>(
  kind: Kind,
  subject: Subject,
  record: Records[Kind],
): void {
  const text = JSON.stringify({ version: VERSION, key: keyOf(subject), ...record });
  writeFileAtomic(join(createFolder("evidence"), fileName(kind, subject)), text, PRIVATE_FILE);
}
