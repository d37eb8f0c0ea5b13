import { spawn } from "node:child_process";
import { join } from "node:path";
import { stateFolder } from "../base/state.ts";
import { writeFileAtomic } from "../base/write-file.ts";
import { PRIVATE_FILE } from "../guard/store.ts";

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer.exe" };

/** Other users can read a process's arguments, so the browser is given a private file that leads on to the link. */
export function openBrowser(link: string): void {
  const path = join(stateFolder({ create: true }), "open-dashboard.html");
  const page = `<!doctype html><meta http-equiv="refresh" content="0;url=${link}"><title>CrewLoop</title>\n`;
  writeFileAtomic(path, page, PRIVATE_FILE);
  spawn(OPENERS[process.platform] ?? "xdg-open", [path], { stdio: "ignore", detached: true })
    .on("error", () => console.error("No browser could be started. Open the link above."))
    .unref();
}
