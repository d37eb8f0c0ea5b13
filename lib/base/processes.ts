import { readFileSync } from "node:fs";
import { uptime } from "node:os";
import { systemCode, unlessSystemError } from "./errors.ts";

/** File systems and `ps` round their times. */
const CLOCK_TOLERANCE_MS = 2000;
const LINUX_TICK_MS = 10;

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) === "EPERM";
  }
}

/** What Linux says of a process. No other with the same id has its `identity`, even after a restart. */
export function inspectProcess(
  pid: number,
): { identity: string; age: number; isZombie: boolean } | undefined {
  return unlessSystemError(() => {
    // The fields follow the program's name, which may hold spaces and brackets.
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [state, startTick] = [fields[0], Number(fields[19])];
    const identity = `${startTick} ${readFileSync("/proc/sys/kernel/random/boot_id", "utf8")}`;
    return { identity, age: uptime() * 1000 - startTick * LINUX_TICK_MS, isZombie: state === "Z" };
  });
}

/** Whether the process that had this id at the time `seen` still runs. The id may since have gone to another. */
export function isStillRunning(pid: number, seen: number, identity: string): boolean {
  if (!isAlive(pid)) return false;
  const latestStart = seen + CLOCK_TOLERANCE_MS;
  const found = inspectProcess(pid);
  if (!found) return Date.now() < latestStart || askStartTime(pid) < latestStart;
  // The identity comes first, because it survives a change of the clock.
  return !found.isZombie && (identity ? identity === found.identity : Date.now() - found.age < latestStart);
}

/** For systems without /proc. A zombie never started, and a process that cannot be looked up started at boot. */
function askStartTime(pid: number): number {
  const query = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate.ToString('o')`;
  const [program, ...args]: [string, ...string[]] =
    process.platform === "win32"
      ? [
          `${process.env.SystemRoot}/System32/WindowsPowerShell/v1.0/powershell.exe`,
          "-NoProfile",
          "-c",
          query,
        ]
      : ["/bin/ps", "-o", "stat=", "-o", "lstart=", "-p", String(pid)];
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const env = { ...process.env, LC_ALL: "C", TZ: "UTC" };
  const answer = spawnSync(program, args, { env, encoding: "utf8", windowsHide: true }).stdout?.trim() ?? "";
  if (answer.startsWith("Z")) return Number.POSITIVE_INFINITY;
  return Date.parse(answer.replace(/^\S+ +(.+)/, "$1 UTC")) || Date.now() - uptime() * 1000;
}
