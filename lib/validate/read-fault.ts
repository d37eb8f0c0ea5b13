import type { ReadFault, SourceFile } from "../base/source-file.ts";
import type { Problem } from "./rule.ts";

const HELP: Record<ReadFault["kind"], string> = {
  unreadable: "Make it a regular file that can be read.",
  "too-large": "Split it into smaller files.",
  encoding: "Save it as UTF-8.",
};

/** What to say of a file that could not be read, pointing at the first bad byte if that is the cause. */
export function describeFault(file: SourceFile, fault: ReadFault): Problem {
  const bad = file.text.indexOf("\uFFFD");
  const isUtf16 = file.text.startsWith("\uFFFD\uFFFD") && file.text.includes("\0");
  return {
    file,
    span: bad < 0 || isUtf16 ? undefined : { start: bad, end: bad + 1 },
    message: `The file ${fault.reason}${isUtf16 ? " (it looks like UTF-16)" : ""}.`,
    help: HELP[fault.kind],
  };
}
