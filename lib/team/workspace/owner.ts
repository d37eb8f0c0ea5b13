import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CrewLoopError, systemCode } from "../../base/errors.ts";

const ATTEMPTS = 5;

/**
 * Makes this server, which listens on `port`, the only one to use a workspace, and gives the way to let go.
 * Each contender leaves its mark before it looks for others, so two can both stand back but never both go on.
 */
export async function own(folder: string, port: number): Promise<() => void> {
  const marks = join(folder, "owners");
  const mine = `${process.pid}-${port}`;
  const letGo = (): void => rmSync(join(marks, mine), { force: true });
  mkdirSync(marks, { recursive: true, mode: 0o700 });
  for (let attempt = 1; ; attempt++) {
    writeFileSync(join(marks, mine), "");
    let rival: number | undefined;
    for (const mark of readdirSync(marks).filter((name) => name !== mine && /^\d+-\d+$/.test(name))) {
      const [pid, itsPort] = mark.split("-").map(Number) as [number, number];
      if (itsPort !== port && (await isServing(pid, itsPort))) rival = pid;
      else rmSync(join(marks, mark), { force: true });
    }
    if (rival === undefined) return letGo;
    letGo();
    if (attempt === ATTEMPTS) {
      throw new CrewLoopError(
        `Another server, process ${rival}, has the workspace open.`,
        "End that process, then try again.",
      );
    }
    await sleep(Math.random() * 100 * attempt);
  }
}

/** A process id alone would mislead: it may be a zombie's, or have been given out again. */
async function isServing(pid: number, port: number): Promise<boolean> {
  try {
    process.kill(pid, 0);
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect");
    socket.destroy();
    return true;
  } catch (error) {
    return !["ESRCH", "EPERM", "ECONNREFUSED"].includes(systemCode(error) ?? "");
  }
}
