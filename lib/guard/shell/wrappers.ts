// Programs whose job is to run another command.

import { readArguments } from "./options.ts";

export interface Wrapped {
  /** The command as words, or as a script still to be parsed. */
  run: string[] | string;
  /** The folder that it runs in, if not the same. */
  folder?: string;
}

/** What flows into a command: text from a here-document or `echo`, or the paths that `find` prints. */
export interface Input {
  text?: string;
  paths?: string[];
}

type Unwrap = (args: string[], input: Input) => Wrapped[];

/** Runs whatever follows its own options and `skipped` operands. */
function prefix(valued: string = "", skipped: number = 0): Unwrap {
  return (args) => [{ run: readArguments(args, valued, true).operands.slice(skipped) }];
}

function withoutAssignments(words: string[]): string[] {
  const start = words.findIndex((word) => !/^(?:\w+=|-$)/.test(word));
  return start < 0 ? [] : words.slice(start);
}

const shell: Unwrap = (args, { text }) => {
  const { operands, has } = readArguments(args, "-o -O --rcfile --init-file", true);
  const script = has("-c") ? operands[0] : operands.length === 0 || has("-s") ? text : undefined;
  return script && !has("-n") ? [{ run: script }] : [];
};

/** The paths that `find` would give, as patterns. */
export function foundPaths(args: string[]): string[] {
  const firstTest = args.findIndex((arg) => /^(?:-\w\w|[(!])/.test(arg));
  const starts = args.slice(0, firstTest < 0 ? undefined : firstTest).filter((arg) => !arg.startsWith("-"));
  const name = args.find((_, index) => /^-i?name$/.test(args[index - 1] ?? "")) ?? "*";
  return (starts.length > 0 ? starts : ["."]).map((start) => `${start}/${name}`);
}

function fill(words: string[], placeholder: string, paths: string[]): string[] {
  return words.flatMap((word) =>
    word.includes(placeholder) ? paths.map((path) => word.replaceAll(placeholder, () => path)) : word,
  );
}

export const WRAPPERS: ReadonlyMap<string, Unwrap> = new Map(
  Object.entries<Unwrap>({
    sh: shell,
    bash: shell,
    zsh: shell,
    dash: shell,
    ksh: shell,
    eval: (args) => [{ run: args.join(" ") }],
    builtin: prefix(),
    exec: prefix("-a"),
    nohup: prefix(),
    time: prefix("-f -o"),
    nice: prefix("-n"),
    stdbuf: prefix("-i -o -e"),
    timeout: prefix("-k -s --kill-after --signal", 1),
    doas: prefix("-u -C"),
    command(args) {
      const { operands, has } = readArguments(args, "", true);
      return has("-v", "-V") ? [] : [{ run: operands }];
    },
    sudo(args) {
      const { operands, value } = readArguments(
        args,
        "-u -g -h -p -C -D -R -T -U --user --group --chdir",
        true,
      );
      return [{ run: withoutAssignments(operands), folder: value("-D", "--chdir") }];
    },
    env(args) {
      const { operands, value } = readArguments(args, "-u -C -S --unset --chdir --split-string", true);
      const split = value("-S", "--split-string");
      return [
        {
          run: split ? [split, ...operands].join(" ") : withoutAssignments(operands),
          folder: value("-C", "--chdir"),
        },
      ];
    },
    xargs(args, { text, paths = text?.match(/\S+/g) ?? ["*"] }) {
      const { operands, value } = readArguments(args, "-a -d -E -I -L -n -P -s --max-args --max-procs", true);
      const placeholder = value("-I");
      if (operands.length === 0) return [];
      return [{ run: placeholder ? fill(operands, placeholder, paths) : [...operands, ...paths] }];
    },
    find: (args) =>
      args.flatMap((arg, index) => {
        if (arg === "-delete") return [{ run: ["rm", ...foundPaths(args)] }];
        if (!/^-(?:exec|ok)(?:dir)?$/.test(arg)) return [];
        const end = args.findIndex((word, at) => at > index && (word === ";" || word === "+"));
        return [{ run: fill(args.slice(index + 1, end < 0 ? undefined : end), "{}", foundPaths(args)) }];
      }),
  }),
);
