import { expect, test } from "vitest";
import { launchBrowser, openPage, seriousFindings } from "../testing/browser.ts";
import { story, Workshop } from "../testing/craft.ts";
import { launchDashboard } from "../testing/server.ts";

const MARKUP = '<img src=x onerror="document.title=1">';

test("the craft page follows a run, and names a broken plan", async (context) => {
  const shop = new Workshop(context, {
    stories: [story("A", { title: MARKUP }), story("B"), story("C"), story("D", { dependsOn: ["B"] })],
    script: `at "engineer B 1" && touch half && finish respec "The story contradicts the brief"
      at "reviewer C 1" && until [ -f $OUT/go ]; do sleep 0.1; done`,
  });
  const [browser, dashboard] = await Promise.all([launchBrowser(), launchDashboard(shop.env)]);
  context.onTestFinished(() => Promise.all([browser.close(), dashboard.stop()]));
  const page = await openPage(browser, dashboard.link, { viewport: { width: 1200, height: 620 } });
  const texts = (selector) => expect.poll(() => page.locator(selector).allTextContents());

  await page.getByRole("link", { name: "Craft" }).click();
  await page.getByText("No unattended runs yet").waitFor();
  const { result } = shop.start("craft", "run");
  await texts(".craft li").toEqual([
    expect.stringContaining(`passedA ${MARKUP}`),
    expect.stringMatching(/^stopped.*feature-kept\/B.*contradicts the brief/s),
    "workingC Add Creviewer",
    "blockedD Add D",
  ]);
  expect(await seriousFindings(page)).toEqual([]);

  shop.write({ "../out/go": "" });
  await result;
  await texts(".craft header .badge").toEqual(["unfinished"]);
  shop.write({ ".craft/prd.json": "{" });
  await texts(".craft .note").toEqual([expect.stringContaining("not valid JSON")]);
});
