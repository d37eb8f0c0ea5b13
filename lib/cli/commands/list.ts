import { formatInventory, readInventory } from "../../install/inventory.ts";
import { visibleScopes } from "../../install/scope.ts";

export function run({ format }: { format: "pretty" | "json" }): number {
  const scopes = visibleScopes();
  const inventory = readInventory(scopes);
  process.stdout.write(
    format === "json" ? `${JSON.stringify(inventory, null, 2)}\n` : formatInventory(inventory, scopes),
  );
  return 0;
}
