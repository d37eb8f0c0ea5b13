import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { CrewLoopError } from "../base/errors.ts";
import { violations } from "../base/schema.ts";
import { compareText } from "../base/words.ts";
import { writeFileAtomic } from "../base/write-file.ts";
import { followLink } from "../skill/disk.ts";
import { PACK_RECORD } from "../skill/pack-output.ts";
import { checkPackRecord, type PackRecord } from "./pack-record.generated.ts";

/** The fingerprint of each file that a pack wrote, by path. A record of version 1 has only the paths. */
export type Recorded = ReadonlyMap<string, string | undefined>;

/** Git may check the output out with other line ends, so in text they do not count. */
export function fingerprint(content: Uint8Array): string {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const hash = createHash("sha256");
  if (bytes.includes(0) || !bytes.includes("\r\n")) return hash.update(bytes).digest("hex");
  return hash.update(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1").digest("hex");
}

export function readRecord(out: string): Recorded | undefined {
  const path = join(out, PACK_RECORD);
  if (followLink(path) !== "file") return undefined;
  const help = "Delete the earlier output yourself, or choose another folder with --out.";
  let data: unknown;
  try {
    data = JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (cause) {
    throw new CrewLoopError(`Cannot read ${path}: ${(cause as Error).message}`, help, { cause });
  }
  const [violation] = violations(checkPackRecord, data);
  if (violation) throw new CrewLoopError(`${path}: ${violation.message}`, `${violation.help} ${help}`);
  const { files, sha256 } = data as PackRecord;
  return new Map(files.map((file) => [file, sha256?.[file]]));
}

export function writeRecord(out: string, output: ReadonlyMap<string, { content: Uint8Array }>): void {
  const entries = [...output].sort(([a], [b]) => compareText(a, b));
  const record: PackRecord = {
    version: 2,
    files: entries.map(([path]) => path),
    sha256: Object.fromEntries(entries.map(([path, { content }]) => [path, fingerprint(content)])),
  };
  writeFileAtomic(join(out, PACK_RECORD), `${JSON.stringify(record, null, 2)}\n`);
}
