import { expect, onTestFinished, test } from "vitest";
import { launchBrowser, openPage, seriousFindings } from "../testing/browser.ts";
import { lacksPermission } from "../testing/routines/github.ts";
import { Rig } from "../testing/routines/rig.ts";
import { pageTitled, WRITES } from "../testing/routines/world.ts";

test("a person reads a failed occurrence, closes it, and activates the next version", async () => {
  const [browser, rig] = await Promise.all([launchBrowser(), Rig.start()]);
  onTestFinished(async () => void (await Promise.all([browser.close(), rig.close()])));
  const page = await openPage(browser, rig.server.link, { viewport: { width: 1280, height: 860 } });
  const open = (name) => page.getByRole("link", { name }).first().click();
  const press = (name) => page.getByRole("button", { name }).click();
  const see = (text) => page.getByText(text).first().waitFor();
  await open("Routines");
  await see("No routines yet");

  rig.world.siteOverride = () => [200, pageTitled("<img src=x>")];
  await rig.begin({}, WRITES.slice(0, -1));
  await rig.step("deploy");
  await open("titles");
  await open("Occurrence 1");
  await see("1 of 2 pages did not pass");
  await see("The page has the title `<img src=x>`");
  expect(await seriousFindings(page)).toEqual([]);
  await press("Close occurrence");
  await rig.reaches({ state: "closed" });

  const { definition } = await rig.ask("routine", { name: "titles" });
  const { latest } = await rig.ask("save", { definition: { ...definition, schedule: "0 6 1 1 *" } });
  await open("titles");
  await see("a newer version is not activated yet");
  expect(await seriousFindings(page)).toEqual([]);
  await press("Activate this version");
  await see("Next on");
  expect((await rig.ask("routine", { name: "titles" })).active).toBe(latest);
  await press("Run now");
  await see("Occurrence 2");
});

test("the inbox shows why an occurrence needs a person, and leads to it", async () => {
  const [browser, rig] = await Promise.all([launchBrowser(), Rig.start()]);
  onTestFinished(async () => void (await Promise.all([browser.close(), rig.close()])));
  await rig.begin({}, ["upload"]);
  rig.world.intercept = (write, carryOut) => (write ? lacksPermission("pull_requests=write") : carryOut());
  await rig.step("draft_pr");
  rig.endTurn();

  const page = await openPage(browser, rig.server.link, { viewport: { width: 1280, height: 860 } });
  const open = (name) => page.getByRole("link", { name }).first().click();
  const notice = page.getByRole("link", { name: /needs a person.*Resource not accessible/ });
  await open("Routines");
  await open("titles");
  await notice.waitFor();
  await open("Inbox");
  await page.getByText("Routines that need a person").waitFor();
  expect(await seriousFindings(page)).toEqual([]);
  await notice.click();
  await page.getByRole("heading", { name: "Occurrence 1" }).waitFor();
  await page.getByRole("button", { name: "Close occurrence" }).click();
  await open("Inbox");
  await page.getByText("Nothing to review").waitFor();
});
