import type { Command, Option } from "commander";
import { code, list } from "../../lib/base/words.ts";
import { createProgram } from "../../lib/cli/program.ts";
import { markdownTable } from "../../lib/crew/wording.ts";
import { fenced } from "./markdown.ts";

export function cliPage(): string[] {
  return [
    "Every command exits with 0 on success, 1 for findings or failed work, and 2 when it could not run. Each takes `--help`.",
    ...visibleCommands(createProgram()).flatMap((command) => describeCommand(command, [])),
  ];
}

function visibleCommands(command: Command): Command[] {
  return command
    .createHelp()
    .visibleCommands(command)
    .filter((child) => child.name() !== "help");
}

function describeCommand(command: Command, parents: string[]): string[] {
  const path = [...parents, command.name()];
  const description = command.description();
  const rows = [
    ...command.registeredArguments.map((argument) => [code(argument.name()), describeInput(argument)]),
    ...command.options
      .filter(({ hidden }) => !hidden)
      .map((option) => [code(option.flags), describeInput(option)]),
  ];
  const children = visibleCommands(command);
  return [
    `${"#".repeat(Math.min(path.length + 1, 3))} ${path.join(" ")}`,
    `${description.charAt(0).toUpperCase()}${description.slice(1)}.`,
    children.length === 0 ? fenced(`crewloop ${path.join(" ")} ${command.usage()}`) : "",
    rows.length > 0 ? markdownTable(["Input", "Meaning"], rows) : "",
    ...children.flatMap((child) => describeCommand(child, path)),
  ];
}

function describeInput({
  description,
  argChoices,
  defaultValue,
}: Pick<Option, "description" | "argChoices" | "defaultValue">): string {
  const choices = argChoices ? `: ${list(argChoices.map(code), "or")}` : "";
  const fallback = String(defaultValue ?? "");
  return `${description.replaceAll("<", "\\<")}${choices}${fallback && ` (default ${code(fallback)})`}`;
}
