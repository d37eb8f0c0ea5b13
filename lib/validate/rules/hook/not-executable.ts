import { join } from "node:path";
import { launchesOf } from "../../plugin/configs.ts";
import { HOOKS, ROOT, withHook } from "../../plugin/example.ts";
import { pathInPlugin, wordsOf } from "../../plugin/launch-words.ts";
import { isChosen, placeOf } from "../../plugin/manifests.ts";
import { defineRule, type Example } from "../../rule.ts";

export const rule = defineRule({
  id: "hook/not-executable",
  severity: "error",
  summary: "A hook or an MCP server directly runs a script that the system cannot start.",
  reason:
    "On macOS and Linux the script needs its executable bit, and a `#!` line that does not end in CRLF. A script that is passed to its interpreter needs neither. Windows has no such bit, so there only the line end is checked.",
  *plugin(plugin, context) {
    const { disk } = context.collection;
    for (const launch of launchesOf(plugin)) {
      if (!isChosen(launch.agent, context) || launch.command.includes("chmod ")) continue;
      for (const word of wordsOf(launch)) {
        const path = word.previous === undefined ? pathInPlugin(word, plugin) : undefined;
        const found = path === undefined ? undefined : disk.lookup(plugin.root, join(plugin.root, path));
        if (!found?.found || found.kind !== "file" || /\.(?:exe|bat|ps1)$/.test(found.path)) continue;
        const report = (fault: string, help: string) => ({
          ...placeOf(launch, word.at),
          message: `\`${path}\` ${fault}, so the ${launch.kind} fails on macOS and Linux.`,
          help,
        });
        if (!disk.isExecutable(found.path))
          yield report("is not executable", "Run it through its interpreter, or commit it after `chmod +x`.");
        else if (/^#![^\r\n]*\r/.test(disk.read(found.path).text))
          yield report("has CRLF line ends", "Save it with LF, and set `eol=lf` for it in `.gitattributes`.");
      }
    }
  },
  examples: (): Example[] => [
    {
      title: "No executable bit",
      files: { ...withHook(`"${ROOT}/check.sh"`), "check.sh": "#!/bin/sh\n" },
      findings: [`${HOOKS}:3`],
    },
    {
      title: "Run by its interpreter",
      files: { ...withHook(`sh "${ROOT}/check.sh"`), "check.sh": "#!/bin/sh\n" },
      findings: [],
    },
  ],
});
