import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { AGENT_IDS, type AgentId } from "../../lib/agents/agent.ts";
import { packageRoot } from "../../lib/base/package.ts";
import { formatNumber } from "../../lib/base/words.ts";
import { appendEvents } from "../../lib/guard/log.ts";
import { launchBrowser } from "../../lib/testing/browser.ts";
import { sampleConversation } from "../../lib/testing/sample-activity.ts";
import { launchDashboard } from "../../lib/testing/server.ts";
import { against, CLI, median, printTable, runJob, type Suite } from "./suite.ts";

const HOOK = join(packageRoot, "dist/hook/hook.cjs");
const SIZES = [1000, 100_000];
const LIVE_EVENTS = 100;
const ON_SCREEN_MS = 100;
const ROUNDS = 5;
const TASKS_PER_CONVERSATION = 10;

type Figures = Record<string, number | string>;

const percentile95 = (values: number[]): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.95) - 1] as number;

/** Times are in milliseconds, each until the frame that shows the answer has been drawn. */
export const suite: Suite = async ({ scratch }) => {
  const browser = await launchBrowser();
  const columns = new Map<string, Figures>();
  try {
    for (const size of SIZES) {
      const home = join(scratch, String(size));
      const env = { HOME: home, CREWLOOP_HOME: join(home, "state") };
      process.env.CREWLOOP_HOME = env.CREWLOOP_HOME;
      runJob({ args: [CLI, "install", "--agent", "claude"], env, cwd: scratch });
      fillLog(size, scratch);
      const dashboard = await launchDashboard(env);
      try {
        const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
        columns.set(`${formatNumber(size)} events`, await measure(page, dashboard.link, scratch));
        await page.close();
      } finally {
        await dashboard.stop();
      }
    }
  } finally {
    delete process.env.CREWLOOP_HOME;
    await browser.close();
  }
  const [first = {}] = columns.values();
  const across = (name: string): Figures =>
    Object.fromEntries([...columns].map(([size, figures]) => [size, figures[name] ?? ""]));
  printTable(Object.keys(first).map((name) => ({ ms: name, ...across(name) })));
};

function fillLog(size: number, folder: string): void {
  for (let task = 0, written = 0; written < size; task++) {
    const conversation = Math.floor(task / TASKS_PER_CONVERSATION);
    const events = sampleConversation({
      agent: AGENT_IDS[conversation % AGENT_IDS.length] as AgentId,
      conversation: `conversation-${conversation}`,
      project: join(folder, `project-${conversation}`),
      task: `Fix the bug in ticket T${task}x`,
      time: Date.now() - (size - written) * 5000,
    }).slice(0, size - written);
    appendEvents(events);
    written += events.length;
  }
}

async function measure(page: Page, link: string, project: string): Promise<Figures> {
  await page.addInitScript(PROBE);
  await page.goto(link);
  const load = (await shown(page, ".entry")) - (await page.evaluate(() => performance.timeOrigin));
  await shown(page, ".cl-node");
  const longestLoading = await page.evaluate<number>("takeLongestTask()");

  const fromLog = await latencies(page, "logged", (tool) => {
    const context = { time: Date.now(), conversation: "live", cwd: project, project };
    appendEvents([{ type: "call", call: tool, tool, kind: "other", agent: "claude", ...context }]);
  });
  const fromHook = await latencies(page, "hooked", (tool) => {
    const payload = {
      hook_event_name: "PreToolUse",
      session_id: "live",
      cwd: project,
      tool_name: tool,
      tool_use_id: tool,
      tool_input: {},
    };
    runJob({
      args: [HOOK, "claude"],
      env: { CREWLOOP_HOME: process.env.CREWLOOP_HOME },
      input: JSON.stringify(payload),
    });
  });

  const timeOf = async (
    act: () => Promise<unknown>,
    selector: string,
    text: string,
    undo: () => Promise<unknown>,
  ) => {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) {
      const [drawn] = await Promise.all([shown(page, selector, text), act()]);
      times.push(drawn - (await page.evaluate<number>("lastInput")));
      await undo();
      await sleep(200);
    }
    return median(times);
  };
  const clear = () => page.locator(".filters button").click();
  const tab = (title: string) => () => page.locator(".tabs a", { hasText: title }).click();
  const searchPalette = async (): Promise<void> => {
    await page.keyboard.press("Control+k");
    await page.keyboard.insertText("T7x");
  };
  const result = {
    Load: load,
    "Longest task while loading": longestLoading,
    "Log to screen, median": median(fromLog),
    "Log to screen, 95th percentile": against(percentile95(fromLog), ON_SCREEN_MS),
    "Start of the hook's process to screen, 95th percentile": percentile95(fromHook),
    "Filter by status": await timeOf(
      () => page.selectOption('[aria-label="Status"]', "refused"),
      ".entry",
      "Refused",
      clear,
    ),
    "Filter by text": await timeOf(
      () => page.fill(".filters input", "AssertionError third"),
      ".entry",
      "Failed",
      clear,
    ),
    "Palette search": await timeOf(searchPalette, "[cmdk-item]", "T7x", () => page.keyboard.press("Escape")),
    "Files view": await timeOf(tab("Files"), ".file", "", tab("Timeline")),
    "Scroll frame, 95th percentile": percentile95(await page.evaluate<number[]>("scrollThrough()")),
  };
  return {
    ...result,
    "Longest task in use (0 if under 50)": await page.evaluate<number>("takeLongestTask()"),
  };
}

/** For each of many calls, the time from sending it until it is drawn. */
async function latencies(page: Page, name: string, send: (tool: string) => void): Promise<number[]> {
  const times = [];
  for (let index = 0; index < LIVE_EVENTS; index++) {
    const tool = `${name}_${index}_`;
    const drawn = shown(page, ".entry", tool);
    // Uneven pauses, so that events fall anywhere within a frame.
    await sleep(40 + (index % 17));
    const sent = Date.now();
    send(tool);
    times.push((await drawn) - sent);
  }
  return times;
}

/** When the first element that fits the selector was drawn with this text. */
function shown(page: Page, selector: string, text = ""): Promise<number> {
  return page.evaluate(`shown(${JSON.stringify(selector)}, ${JSON.stringify(text)})`);
}

/** Runs in the page. It is text because the TypeScript loader adds helpers to functions, which the page lacks. */
const PROBE = `{
  const frame = () => new Promise(requestAnimationFrame);
  const drawn = () => frame().then(() => new Promise((resolve) => setTimeout(resolve)));
  let longest = 0;
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries()) longest = Math.max(longest, duration);
  }).observe({ type: "longtask" });
  window.takeLongestTask = () => [longest, (longest = 0)][0];
  for (const type of ["input", "click"]) addEventListener(type, () => (window.lastInput = Date.now()), true);

  window.shown = (selector, text) => new Promise((resolve, reject) => {
    const check = () => {
      if (!document.querySelector(selector)?.textContent.includes(text)) return;
      observer.disconnect();
      drawn().then(() => resolve(Date.now()));
    };
    const observer = new MutationObserver(check);
    observer.observe(document, { subtree: true, childList: true, characterData: true });
    check();
    setTimeout(() => reject(new Error(selector + " never showed " + text)), 120000);
  });

  window.scrollThrough = async () => {
    const list = document.querySelector(".results .list");
    const gaps = [];
    for (let step = 0, last = await frame(); step < 120; step++) {
      list.scrollTop += step % 30 === 29 ? list.scrollHeight / 5 : 100;
      const now = await frame();
      gaps.push(now - last);
      last = now;
    }
    return gaps;
  };
}`;
