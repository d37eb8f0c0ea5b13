import { adopt } from "../../adopt/adopt.ts";
import { relativePosix } from "../../base/paths.ts";
import { count, list, printable } from "../../base/words.ts";
import { validate } from "../../validate/validate.ts";

export function run(dir: string): number {
  const { root, created, kept, plain, roles, decisions } = adopt(dir);
  const say = (line: string = ""): void => console.log(printable(line));
  for (const path of created) say(`created  ${relativePosix(".", path)}`);
  for (const path of kept) say(`kept     ${relativePosix(".", path)}`);
  say();
  const guesses = roles.flatMap(({ out }) => out).length;
  say(`Drafted ${count(roles.length, "contract")} from ${count(guesses, "guess", "guesses")}.`);
  if (plain.length > 0) say(`No hand-off was found to or from ${list(plain)}.`);

  // The generated text is left for `--fix`, after a person has read the guesses.
  const errors = validate(root).findings.filter(
    ({ rule, severity }) => rule.startsWith("flow/") && rule !== "flow/stale-handoff" && severity === "error",
  );
  const questions = [
    ...decisions,
    ...errors.map(({ file, line, message, help }) => ({
      question: `${message} ${help}`,
      source: `${file}:${line}`,
    })),
  ];
  for (const { question, source } of questions) {
    say();
    say(`Decide: ${question}`);
    say(`  ${source}`);
  }
  say();
  say("Check each `# guess`, and add the `needs` and powers that you want proved.");
  say("Then run `crewloop validate --fix`, which adds each role's contract to its SKILL.md.");
  return errors.length > 0 ? 1 : 0;
}
