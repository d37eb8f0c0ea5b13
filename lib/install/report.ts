import { agents } from "../agents/registry.ts";
import { groupBy } from "../base/group-by.ts";
import { count, list, printable } from "../base/words.ts";
import { someOf } from "./names.ts";
import type { Plan, SkillChange } from "./plan.ts";
import { TARGET } from "./record.ts";
import { showPath } from "./scope.ts";

const VERBS = {
  install: ["installed", "would install"],
  update: ["updated", "would update"],
  remove: ["removed", "would remove"],
} as const;

/** "Claude Code and Codex", for the ids in a record's entry. */
export function nameHolders(ids: readonly string[]): string {
  const nameOf = (id: string): string => agents.find((agent) => agent.id === id)?.name ?? id;
  return list(ids.map((id) => (id === TARGET ? "--target" : nameOf(id))));
}

/** Paragraphs of lines. Names and paths are other people's text, so they are made safe for a terminal. */
export function formatBlocks(blocks: readonly (readonly string[])[]): string {
  const paragraphs = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return `${paragraphs.join("\n\n").split("\n").map(printable).join("\n")}\n`;
}

export function formatPlan(plan: Plan, dryRun: boolean): string {
  const { scope, skills, edits, skipped, notes } = plan;
  const folders = [...groupBy(skills, ({ folder }) => folder)].map(([folder, changes]) => {
    const holders = new Set(changes.flatMap(({ after, before }) => (after ?? before)?.for ?? []));
    const title = `${showPath(folder, scope)}${holders.size > 0 ? ` (${nameHolders([...holders].sort())})` : ""}`;
    return [title, ...describeFolder(changes, plan, dryRun).map((line) => `  ${line}`)];
  });
  const files = edits.map(({ path, content, purpose }) => {
    const [done, planned] = content === undefined ? ["Removed", "remove"] : ["Wrote", "write"];
    return `${dryRun ? `Would ${planned}` : done} ${showPath(path, scope)}: ${purpose}.`;
  });
  const problems = skipped.flatMap(({ name, message, help }) => [`Skipped ${name}: ${message}`, `  ${help}`]);
  const isIdle = skills.length + edits.length + skipped.length === 0;
  const ending = isIdle ? ["Nothing to do."] : dryRun ? ["This was a dry run. Nothing was changed."] : [];
  return formatBlocks([...folders, files, ...notes.map((note) => [note]), problems, ending]);
}

function describeFolder(changes: readonly SkillChange[], { scope }: Plan, dryRun: boolean): string[] {
  const byAction = groupBy(changes, ({ action }): string => action);
  const lines = Object.entries(VERBS).flatMap(([action, verbs]) => {
    const names = (byAction.get(action) ?? []).map(({ name }) => name);
    if (names.length === 0) return [];
    const what = names.length > 5 && !dryRun ? count(names.length, "skill") : someOf(names, names.length);
    return `${verbs[Number(dryRun)]} ${what}`;
  });
  const kept = byAction.get("keep");
  if (kept) lines.push(`${count(kept.length, "skill")} unchanged`);
  for (const { name, action, swap, remarks } of changes) {
    const details = [...remarks];
    if (dryRun && action === "update" && swap) {
      if (swap.write.length > 0) details.push(`writes ${list(swap.write.map(({ path }) => path))}`);
      if (swap.drop.length > 0) details.push(`deletes ${list(swap.drop)}`);
    }
    if (swap?.backup)
      details.push(dryRun ? "gets a backup first" : `backed up to ${showPath(swap.backup, scope)}`);
    if (details.length > 0) lines.push(`${name}: ${details.join("; ")}`);
  }
  return lines;
}
