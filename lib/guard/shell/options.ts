import { basename } from "node:path";

export interface Arguments {
  operands: string[];
  /** Whether any of these options is given. `-i` is also found in `-ni` and `-i.bak`. */
  has(...names: string[]): boolean;
  /** The value of the first of these options that is given. */
  value(...names: string[]): string | undefined;
}

/** `/usr/bin/git` and `git.exe` are both `git`. */
export function programOf(path: string): string {
  return basename(path).replace(/\.(?:exe|cmd)$/i, "");
}

/**
 * Tells options from operands, given the options that take a value.
 * With `leading`, options end at the first operand, as they do for a program that runs another.
 */
export function readArguments(
  args: readonly string[],
  valued: string = "",
  leading: boolean = false,
): Arguments {
  const takesValue = valued.split(" ");
  const options = new Map<string, string>();
  let operands: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] as string;
    const isOption = arg.length > 1 && arg.startsWith("-");
    if (arg === "--" || (leading && !isOption)) {
      operands = operands.concat(args.slice(isOption ? index + 1 : index));
      break;
    }
    if (!isOption) operands.push(arg);
    else if (arg.startsWith("--")) {
      const [name = "", value] = arg.split(/=(.*)/s);
      options.set(name, value ?? (takesValue.includes(name) ? (args[++index] ?? "") : ""));
    } else {
      for (let at = 1; at < arg.length; at++) {
        const name = `-${arg[at]}`;
        options.set(name, takesValue.includes(name) ? arg.slice(at + 1) || (args[++index] ?? "") : "");
        if (takesValue.includes(name)) break;
      }
    }
  }
  const value = (...names: string[]): string | undefined =>
    names.map((name) => options.get(name)).find((given) => given !== undefined);
  return { operands, value, has: (...names) => value(...names) !== undefined };
}
