import { appendFileSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { tempTree } from "../testing/cli.ts";
import type { ActivityEvent, Cursor } from "./event.ts";
import { appendEvents } from "./log.ts";
import { followLog, readLog } from "./log-reader.ts";
import { createFolder, filesIn, folderPath, KEPT_DAYS } from "./store.ts";

beforeEach(() => {
  vi.stubEnv("CREWLOOP_HOME", join(tempTree(), "state"));
  return () => vi.unstubAllEnvs();
});

const prompt = (text: string): ActivityEvent => ({
  type: "prompt",
  text,
  time: 1,
  agent: "claude",
  conversation: "c",
  cwd: "/p",
  project: "/p",
});
const line = (text: string) => `${JSON.stringify({ version: 1, ...prompt(text) })}\n`;
const today = () => join(folderPath("log"), filesIn("log").at(-1) as string);

function read(from: Cursor = {}) {
  const batches = [...readLog(from)];
  const events = batches.flatMap((batch) => batch.events);
  return {
    events,
    texts: events.map((event) => event.type === "prompt" && event.text),
    cursor: batches.at(-1)?.cursor ?? from,
  };
}

test("a cursor gives each event once, with an id that does not depend on where reading began", () => {
  expect(read().events).toEqual([]);
  appendEvents([prompt("é 日本"), prompt("b")]);
  const first = read();
  appendEvents([prompt("c")]);
  const second = read(first.cursor);
  expect([first.texts, second.texts, read(second.cursor).texts]).toEqual([["é 日本", "b"], ["c"], []]);
  expect(read().events).toEqual([...first.events, ...second.events]);
});

test("a half-written line waits, and a torn one costs only itself", () => {
  appendEvents([prompt("a")]);
  appendFileSync(today(), line("b").slice(0, 20));
  const { cursor, texts } = read();
  appendFileSync(today(), line("b").slice(20) + line("torn").slice(0, 20));
  appendEvents([prompt("c")]);
  expect([texts, read(cursor).texts]).toEqual([["a"], ["b", "c"]]);
});

test("an event that reaches yesterday's file late is not missed", () => {
  appendEvents([prompt("today")]);
  const yesterday = join(folderPath("log"), "2020-01-01.jsonl");
  writeFileSync(yesterday, line("early"));
  const { cursor, texts } = read();
  appendFileSync(yesterday, line("late"));
  expect([texts, read(cursor).texts]).toEqual([["early", "today"], ["late"]]);
});

test("a log of several batches is read whole", () => {
  const texts = Array.from({ length: 3000 }, (_, index) => `${index} ${"ü".repeat(1000)}`);
  appendEvents(texts.map(prompt));
  expect([...readLog()].length).toBeGreaterThan(1);
  expect(read().texts).toEqual(texts);
});

test("following gives the past and then what comes", async () => {
  appendEvents([prompt("past")]);
  const seen: unknown[] = [];
  onTestFinished(followLog({}, ({ events }) => seen.push(...events)));
  appendEvents([prompt("live")]);
  await vi.waitFor(() => expect(seen).toMatchObject([{ text: "past" }, { text: "live" }]), 5000);
});

test("the first event of a day removes old logs and state, and files are private", () => {
  const age = (path: string, days: number) => {
    writeFileSync(path, "");
    utimesSync(path, 0, Date.now() / 1000 - days * 86_400);
  };
  age(join(createFolder("log"), "2020-01-01.jsonl"), KEPT_DAYS + 1);
  age(join(createFolder("conversations"), "old.json"), KEPT_DAYS + 1);
  age(join(createFolder("conversations"), "recent.json"), KEPT_DAYS - 1);
  appendEvents([prompt("a")]);
  expect(readdirSync(folderPath("log"))).toHaveLength(1);
  expect(filesIn("conversations")).toEqual(["recent.json"]);
  expect([today(), folderPath("log")].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
});
