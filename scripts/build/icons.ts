import lucide from "@iconify-json/lucide/icons.json" with { type: "json" };
import { writeFileAtomic } from "../../lib/base/write-file.ts";

/** Makes a component of each Lucide icon: `circle-x` becomes `CircleX`. The bundle keeps only those in use. */
export function writeIcons(): void {
  const lines = Object.entries(lucide.icons).map(([id, { body }]) => {
    const name = id.replace(/(?:^|-)(.)/g, (_, letter: string) => letter.toUpperCase());
    return `export const ${name} = /* @__PURE__ */ icon(${JSON.stringify(body)});`;
  });
  writeFileAtomic(
    "lib/dashboard/parts/icons.generated.ts",
    [
      'import { icon } from "./icon.tsx";',
      'export type { LucideIcon } from "./icon.tsx";',
      ...lines,
      "",
    ].join("\n"),
  );
}
