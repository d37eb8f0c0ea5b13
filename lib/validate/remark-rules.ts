import type { Root } from "mdast";
import type { PluggableList } from "unified";
import { VFile } from "vfile";
import type { SourceFile, Span } from "../base/source-file.ts";
import type { MarkdownDocument } from "../skill/document.ts";
import { markdown } from "../skill/markdown.ts";
import { type Problem, type Rule, ruleFailure } from "./rule.ts";

type Attacher = (...options: never[]) => unknown;
type Message = VFile["messages"][number];

/** A unified plugin, or a `[plugin, options]` pair. Spelled out here, so that the types need no unified. */
export type RemarkPlugin = Attacher | readonly [Attacher, ...unknown[]];

export function isRemarkPlugin(entry: unknown): entry is RemarkPlugin {
  return typeof [entry].flat()[0] === "function";
}

/** The plugins run together, as they do in remark, in one rule. The other rules only make their ids known. */
export function remarkRules(plugins: readonly RemarkPlugin[]): Rule[] {
  if (plugins.length === 0) return [];
  const processor = markdown().use(plugins as PluggableList);
  const lint = (document: MarkdownDocument): Message[] => {
    const { path, text, start } = document.file;
    const file = new VFile({ path, value: text.slice(start) });
    try {
      processor.runSync(parseWhole(document, processor), file);
    } catch (error) {
      // This is how `file.fail` reports a message.
      if (!file.messages.includes(error as Message)) throw error;
    }
    // remark-lint turns a rule's crash into a message.
    const crash = file.messages.find(({ cause }) => cause instanceof Error && !("reason" in cause));
    if (crash) throw crash.cause;
    return file.messages;
  };
  const describe = (id: string): Rule => ({
    id,
    severity: "warning",
    summary: `A message of ${id}.`,
    reason: "It comes from a remark plugin.",
    examples: () => [],
  });
  // A remark-lint rule's function is named `remark-lint:NAME`.
  const names = plugins.map((entry) => ([entry].flat()[0] as Attacher).name);
  const ids = new Set(names.filter((name) => name.includes(":")).map((name) => name.replace(":", "/")));
  const runner: Rule = {
    ...describe("remark/plugins"),
    page({ document }, { show }) {
      try {
        return lint(document).map((message) => toProblem(message, document.file));
      } catch (error) {
        const isAsync = /finished async/.test(String(error));
        const cause = isAsync ? "It is async, but only synchronous plugins can be used." : error;
        throw ruleFailure("A remark plugin", show(document.file.path), cause);
      }
    },
  };
  return [runner, ...["remark/message", ...ids].map(describe)];
}

/** The tree that remark with remark-frontmatter gives, in which positions count from the top of the file. */
function parseWhole(
  { file, body, bodyStart }: MarkdownDocument,
  parser: { parse(text: string): Root },
): Root {
  const head = file.text.slice(file.start, bodyStart);
  const root = parser.parse(head.replace(/[^\r\n]/g, " ") + body);
  if (head === "") return root;
  const offset = head.trimEnd().length;
  const start = { line: 1, column: 1, offset: 0 };
  root.children.unshift({
    type: "yaml",
    value: head.trimEnd().split(/\r?\n/).slice(1, -1).join(file.lineEnd),
    position: { start, end: { ...file.position(file.start + offset), offset } },
  });
  return root;
}

function toProblem({ source, ruleId, fatal, reason, note, url, place }: Message, file: SourceFile): Problem {
  const id = `${source ?? "remark"}/${ruleId ?? "message"}`;
  const [start, end] = place && "start" in place ? [place.start, place.end] : [place, place];
  const span: Span | undefined = start && end && { start: file.offset(start), end: file.offset(end) };
  return {
    reportAs: { id, severity: fatal ? "error" : fatal === false ? "warning" : "info" },
    message: reason,
    help: note ?? (url ? `See ${url}` : `Change the text, or switch off \`${id}\` in the config file.`),
    span,
  };
}
