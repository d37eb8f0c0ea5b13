import { expect, test } from "vitest";
import { withoutVersion } from "./version.ts";

// OWN is the project's version, and OTHER is any other.
test.each([
  ["package.json", '{"dependencies":{"version":"OTHER"},"version":"OWN"}'],
  [
    "package-lock.json",
    '{"version":"OWN","lockfileVersion":3,"packages":{"":{"version":"OWN"},"apps/a":{"version":"OWN"},"node_modules/b":{"version":"OTHER"}}}',
  ],
  ["deno.json", '{\n  // A comment\n  "version": "OWN",\n  "imports": { "a": "jsr:a@OTHER" }\n}'],
  [
    "Cargo.toml",
    '[dependencies.a]\nversion = "OTHER"\n\n[package]\nrust-version = "OTHER"\nversion = "OWN"\n',
  ],
  [
    "Cargo.lock",
    '[[package]]\nname = "a"\nversion = "OTHER"\nsource = "registry+x"\n\n[[package]]\nname = "app"\nversion = "OWN"\n',
  ],
  [
    "uv.lock",
    '[[package]]\nversion = "OWN"\nsource = { editable = "." }\n\n[[package]]\nversion = "OTHER"\nsource = { registry = "x" }\n',
  ],
  ["pyproject.toml", "[project]\nversion = 'OWN'\n[tool.x]\nversion = 'OTHER'\n"],
  ["app/pubspec.yaml", "dependencies:\n  a:\n    version: OTHER\nversion: OWN+3\n"],
  ["gradle.properties", "kotlinVersion=OTHER\nversion=OWN-SNAPSHOT\n"],
  [
    "pom.xml",
    '<?xml version="1.0"?><project a="b"><!-- <x> --><parent><version>OTHER</version><relativePath/></parent><version>OWN</version></project>',
  ],
  ["VERSION", "OWN\n"],
])("in %s only the project's own version may change", (path, text) => {
  const read = (own, other, edit = String) =>
    withoutVersion(path, edit(text.replaceAll("OWN", own).replaceAll("OTHER", other)));
  const before = read("1.0.0", "1.0.0");
  expect(read("2.0.0-rc.1", "1.0.0", (clean) => `\ufeff${clean.replaceAll("\n", "\r\n")}`)).toBe(before);
  expect(read("1.0.0 $(run)", "1.0.0")).not.toBe(before);
  for (const part of text.split("OTHER").slice(1).keys()) {
    let seen = 0;
    const one = text
      .replaceAll("OWN", "1.0.0")
      .replaceAll("OTHER", () => (seen++ === part ? "2.0.0" : "1.0.0"));
    expect(withoutVersion(path, one)).not.toBe(before);
  }
});
