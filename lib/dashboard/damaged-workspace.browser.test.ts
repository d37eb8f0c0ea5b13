import { expect, onTestFinished, test } from "vitest";
import { launchBrowser, seriousFindings } from "../testing/browser.ts";
import { tempTree } from "../testing/cli.ts";
import { launchDashboard } from "../testing/server.ts";

test("with a damaged database, the workspace's pages say why and the activity page works", async () => {
  const env = { HOME: tempTree({ ".crewloop/workspace/workspace.db": "junk ".repeat(2000) }) };
  const [browser, dashboard] = await Promise.all([launchBrowser(), launchDashboard(env)]);
  onTestFinished(() => Promise.all([browser.close(), dashboard.stop()]));
  // Not `openPage`, which fails on the refusals that the browser logs.
  const page = await browser.newPage();
  await page.goto(dashboard.link);
  for (const name of ["Inbox", "Tasks", "Memory", "Documents", "Routines"]) {
    await page.getByRole("link", { name }).click();
    await page.getByRole("heading", { name }).waitFor();
    expect(await page.getByRole("alert").textContent()).toMatch(/file is not a database.*from a backup/);
  }
  expect(await seriousFindings(page)).toEqual([]);
  await page.getByRole("link", { name: "Activity" }).click();
  await page.getByText("Waiting for your first agent").waitFor();
  expect(await page.locator(".connection").textContent()).toBe("Live");
});
