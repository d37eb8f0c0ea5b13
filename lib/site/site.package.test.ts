import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { writeTree } from "../base/file-tree.ts";
import { packageRoot } from "../base/package.ts";
import { launchBrowser, openPage } from "../testing/browser.ts";
import { tempTree } from "../testing/cli.ts";
import { installInto, pathWithNpm, runAsUser } from "../testing/package.ts";
import { hydrated, serveFolder } from "../testing/site.ts";
import { kitchen } from "../validate/crew-example.ts";

const { tarball, project } = inject("packed");
const QUIET_NPM = {
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_prefer_offline: "true",
  npm_config_loglevel: "error",
};

/** Builds a site with no Docusaurus at hand, runs the command that this prints, and builds again. */
function buildAfterInstalling(crewloop, cwd, PATH = process.env.PATH) {
  const env = {
    ...process.env,
    ...QUIET_NPM,
    PATH,
    NODE_ENV: undefined,
    CREWLOOP_HOME: join(tempTree(), "my home"),
  };
  const shell = (command) => spawnSync(command, { cwd, env, shell: true, encoding: "utf8" });
  const refusal = shell(`${crewloop} site build`);
  expect(refusal.status).toBe(2);
  const command = refusal.stderr.trim().split("\n").at(-1);
  expect(shell(command)).toMatchObject({ status: 0 });
  expect(shell(`${crewloop} site build`)).toMatchObject({ status: 0, stderr: "" });
  expectCatalogue(cwd, "skills");
  return command;
}

function expectCatalogue(site, route) {
  const read = (path) => readFileSync(join(site, "build", path), "utf8");
  expect(read(`${route}/waiter/index.html`)).toContain("The dish was tasted");
  expect(read(`${route}/waiter/index.html`)).toContain("cl-search-button");
  expect(read(`${route}/-/flow/index.html`)).toContain("cl-diagram");
  expect(JSON.parse(read(".well-known/agent-skills/index.json")).skills).toHaveLength(3);
}

const hostConfig = (isFaster, plugin) => `{
  title: "Host", url: "https://example.com", baseUrl: "/", onBrokenLinks: "throw", onBrokenAnchors: "throw",
  future: { v4: true, faster: ${isFaster} },
  themes: ["@docusaurus/theme-classic"],
  plugins: [[${plugin}, { path: "crew", routeBasePath: "roles", homePage: true }]],
}`;

test("installed in a project, it builds by the command and as a plugin in each kind of host", async () => {
  const folder = installInto(tempTree(kitchen()), tarball);
  expect(buildAfterInstalling("npx --no crewloop", folder, pathWithNpm(12))).toMatch(
    /^npm install --save-dev /,
  );

  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const hosts = [
    {
      "package.json": '{ "type": "module" }',
      "docusaurus.config.ts": `import crewloop from "crewloop/docusaurus";\nexport default ${hostConfig(true, "crewloop")};`,
    },
    // With webpack, which is what a site has by default.
    {
      "package.json": '{ "type": "commonjs" }',
      "docusaurus.config.js": `module.exports = ${hostConfig(false, '"crewloop/docusaurus"')};`,
    },
    { "docusaurus.config.js": `module.exports = ${hostConfig(true, '"crewloop/docusaurus"')};` },
  ];
  for (const files of hosts) {
    const host = tempTree({ ...files, "static/favicon.ico": "", "static/llms.txt": "The host's own." });
    writeTree(join(host, "crew"), kitchen());
    symlinkSync(join(folder, "node_modules"), join(host, "node_modules"), "junction");
    const env = { ...process.env, NO_UPDATE_NOTIFIER: "1", DOCUSAURUS_NO_PERSISTENT_CACHE: "true" };
    const args = ["node_modules/@docusaurus/core/bin/docusaurus.mjs", "build", "--no-minify"];
    const { status, stderr } = spawnSync(process.execPath, args, { cwd: host, env, encoding: "utf8" });
    expect(status, stderr).toBe(0);
    expectCatalogue(host, "roles");
    expect(readFileSync(join(host, "build/llms.txt"), "utf8")).toBe("The host's own.");

    const site = await serveFolder(join(host, "build"), "/");
    onTestFinished(site.close);
    const page = await hydrated(await openPage(browser, `${site.url}roles/-/flow/`));
    for (const name of [/^cooked/, /^good/]) await page.getByRole("button", { name }).click();
    await page.locator(".cl-facts .cl-yes", { hasText: "tasted" }).waitFor();
    await page.locator("svg [data-node=waiter]").click();
    await page.getByRole("heading", { name: "Hand-offs" }).waitFor();
  }
}, 600_000);

test("installed globally, it builds with the Docusaurus that its own advice installs", () => {
  const prefix = tempTree();
  runAsUser(prefix, ["npm", "install", "--global", "--prefer-offline", "--prefix", prefix, tarball]);
  const crewloop = join(prefix, process.platform === "win32" ? "crewloop.cmd" : "bin/crewloop");
  expect(buildAfterInstalling(`"${crewloop}"`, tempTree(kitchen()))).toMatch(/^npm install --prefix /);
}, 600_000);

test("the plugin's types need no Docusaurus", () => {
  const folder = join(project, "plugin-types");
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: false, module: "nodenext", types: [] };
  writeTree(folder, {
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["main.ts"] }),
    "main.ts": `import crewloop, { type PluginOptions } from "crewloop/docusaurus";
      export const plugin = [crewloop, { path: "skills" } satisfies PluginOptions];
      // @ts-expect-error: there is no such option.
      export const wrong: PluginOptions = { folder: "skills" };`,
  });
  runAsUser(folder, [process.execPath, join(packageRoot, "node_modules/typescript/bin/tsc")]);
});
