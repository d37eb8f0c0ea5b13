import { createHash } from "node:crypto";
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "yaml";
import { findProgram } from "../agents/program.ts";
import { Machine } from "./install.ts";

/** The whole PATH, so that no real agent can be started. */
const PROGRAMS = ["cat", "git", "grep", "sed", "sh"];

/** A machine that holds these trees from fixtures/released, which its README describes. */
export function releasedMachine(...names: string[]): Machine {
  // The stored hook commands were quoted for a path with no space.
  const machine = new Machine({}, "machine");
  const values: Record<string, string> = {
    ROOT: machine.root,
    NODE: process.execPath,
    PROJECT_ID: createHash("sha256").update(machine.path("project")).digest("hex").slice(0, 16),
  };
  const fill = (text: string): string => text.replace(/{{(\w+)}}/g, (all, name) => values[name] ?? all);
  for (const name of names) {
    const text = readFileSync(join(import.meta.dirname, "fixtures/released", `${name}.yaml`), "utf8");
    for (const [path, content] of Object.entries<string | Buffer>(parse(text))) {
      if (path.endsWith(".gz")) machine.write({ [path.slice(0, -3)]: gunzipSync(content) });
      else machine.write({ [fill(path)]: typeof content === "string" ? fill(content) : content });
      if (path.endsWith(".sh")) chmodSync(machine.path(path), 0o755);
    }
  }
  mkdirSync(machine.path("bin"));
  for (const name of PROGRAMS) symlinkSync(findProgram([name]) as string, machine.path(`bin/${name}`));
  return machine;
}
