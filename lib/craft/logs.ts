import {
  closeSync,
  createReadStream,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  statSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { compareText } from "../base/words.ts";
import { Masker } from "../secrets/mask.ts";
import { lockHolder, POLL_MS } from "./lock.ts";
import { type Project, slug } from "./project.ts";

/** Characters kept of one step's output, so that an agent in a loop cannot fill the disk. */
const LOG_LIMIT = 50_000_000;

/** Oldest first. Each is named `NUMBER.STORY.STEP.log`. */
function logNames({ logs }: Project, story?: string): string[] {
  return (existsSync(logs) ? readdirSync(logs) : [])
    .filter(
      (name) => /^\d+\..*\.log$/.test(name) && (story === undefined || name.split(".")[1] === slug(story)),
    )
    .sort(compareText);
}

/** Writes each step's output without its secrets, and beside it the prompt as it was sent, which is masked already. */
export class Logs {
  readonly #folder: string;
  #number: number;

  constructor(project: Project) {
    this.#folder = project.logs;
    this.#number = Number.parseInt(logNames(project).at(-1) ?? "0", 10);
  }

  async record<T>(
    { story, step, prompt }: { story: string; step: string; prompt?: string },
    work: (write: (text: string) => void) => Promise<T>,
  ): Promise<T> {
    const stem = join(
      this.#folder,
      `${String(++this.#number).padStart(6, "0")}.${slug(story)}.${slug(step)}`,
    );
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    if (prompt) writeFileSync(`${stem}.prompt.md`, prompt);
    const file = openSync(`${stem}.log`, "w");
    const masker = new Masker();
    let room = LOG_LIMIT;
    const append = (text: string): void => {
      if (room > 0 && text) writeSync(file, text.length < room ? text : `${text}\n[The rest is left out.]\n`);
      room -= text.length;
    };
    try {
      return await work((text) => append(room > 0 ? masker.write(text) : ""));
    } finally {
      append(masker.end());
      closeSync(file);
    }
  }
}

/** The latest step's output. While a run lasts, with `follow`, also whatever that step and later ones print. */
export async function* readLogs(
  project: Project,
  story: string | undefined,
  follow: boolean,
): AsyncGenerator<string> {
  const first = logNames(project, story).at(-1) ?? "";
  const offsets = new Map<string, number>();
  let shown: string | undefined;
  for (let isLive = true; isLive; await sleep(isLive ? POLL_MS : 0)) {
    isLive = follow && lockHolder(project) !== undefined;
    for (const name of logNames(project, story).filter((name) => name >= first)) {
      const path = join(project.logs, name);
      const [start, size] = [offsets.get(name), statSync(path).size];
      if (size === start) continue;
      if (shown !== name) yield `${shown ? "\n" : ""}== ${name} ==\n`;
      shown = name;
      offsets.set(name, size);
      if (size > 0) yield* createReadStream(path, { start, end: size - 1, encoding: "utf8" });
    }
  }
}
