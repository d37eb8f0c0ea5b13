import { isMap, isSeq, parseDocument, visit } from "yaml";
import type { SourceFile } from "../../base/source-file.ts";
import { isMapping } from "./merge.ts";

/** The text of a YAML file with some changes merged in, as `merge` would. Its comments and line ends stay. */
export function withChanges({ text, start, lineEnd }: SourceFile, changes: object): string {
  const document = parseDocument(text.slice(start).replaceAll("\r\n", "\n"));
  const apply = (path: string[], change: unknown): void => {
    const node = path.length > 0 ? document.getIn(path, true) : document.contents;
    if (isMap(node) && isMapping(change)) {
      if (node.items.length === 0) node.flow = false;
      for (const [key, value] of Object.entries(change)) apply([...path, key], value);
    } else if (isSeq(node) && Array.isArray(change)) {
      const items = node.toJSON();
      for (const item of change) if (!items.includes(item)) node.add(item);
    } else {
      const added = document.createNode(change, { aliasDuplicateObjects: false });
      visit(added, { Seq: (_, list) => void Object.assign(list, { flow: true }) });
      document.setIn(path, added);
    }
  };
  apply([], changes);
  const changed = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  return text.slice(0, start) + changed.replaceAll("\n", lineEnd);
}
