import { didYouMean } from "./nearest.ts";
import { code, list } from "./words.ts";

/** One error of a compiled JSON Schema, as ajv reports it. */
export interface SchemaError {
  instancePath: string;
  keyword: string;
  params: Record<string, unknown>;
  message?: string;
  propertyName?: string;
  data?: unknown;
  parentSchema?: { properties?: object; description?: string; errorHint?: string };
}

/** A JSON Schema compiled at build time. After a failed call, `errors` says why. */
export interface SchemaCheck<T> {
  (data: unknown): data is T;
  errors?: SchemaError[] | null;
}

export interface SchemaIssue {
  /** The value at fault. For a missing key, where it should be. */
  path: string[];
  keyword: string;
  /** The fault lies in the key, not in its value. */
  inKey: boolean;
  message: string;
  help: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping",
};

/** How a user would name the type of a value. */
export function describeType(value: unknown): string {
  if (value === null || value === undefined) return "empty";
  if (typeof value === "boolean") return `the boolean ${value}`;
  return TYPE_NAMES[Array.isArray(value) ? "array" : typeof value] ?? typeof value;
}

/** Everything that `check` finds wrong with `data`, in plain words. */
export function violations(check: SchemaCheck<unknown>, data: unknown): SchemaIssue[] {
  if (check(data)) return [];
  // These two only wrap an error that is listed on its own.
  return (check.errors ?? [])
    .filter(({ keyword }) => keyword !== "if" && keyword !== "propertyNames")
    .map(explain);
}

function explain(error: SchemaError): SchemaIssue {
  const { keyword, params, parentSchema } = error;
  const parents = error.instancePath
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const key = error.propertyName ?? params.additionalProperty ?? params.missingProperty;
  const path = key === undefined ? parents : [...parents, String(key)];
  const subject = path.length > 0 ? code(path.join(".")) : "The file";
  const say = (message: string, help: string): SchemaIssue => ({
    path,
    keyword,
    inKey: key !== undefined,
    message: `${subject} ${message}.`,
    help,
  });

  switch (keyword) {
    case "required":
      return say("is missing", `Add ${code(String(key))}.`);
    case "dependencies":
      return say("is missing", `Add ${code(String(key))}, or remove ${code(String(params.property))}.`);
    case "additionalProperties": {
      const known = Object.keys(parentSchema?.properties ?? {});
      return say(
        "is not a known key",
        `${didYouMean(String(key), known)}The keys here are ${list(known.map(code))}.`,
      );
    }
    case "type": {
      const wanted = list(
        [params.type].flat().map((type) => TYPE_NAMES[String(type)] ?? String(type)),
        "or",
      );
      return say(`is ${describeType(error.data)}, but must be ${wanted}`, `Write it as ${wanted}.`);
    }
    case "enum":
    case "const": {
      const allowed = [params.allowedValues ?? params.allowedValue].flat().map(String);
      if (allowed.includes(String(error.data))) {
        return say(
          `is ${describeType(error.data)}`,
          `Write it as ${code(String(error.data))}, without quotes.`,
        );
      }
      const help = `${didYouMean(String(error.data), allowed)}Use ${list(allowed.map(code), "or")}.`;
      return say(`cannot be ${code(String(error.data))}`, parentSchema?.errorHint ?? help);
    }
    case "pattern":
    case "not":
      return say(
        "is not allowed as written",
        parentSchema?.errorHint ?? `Match ${code(String(params.pattern))}.`,
      );
    default:
      return say(
        error.message?.replace("NOT", "not") ?? "is not valid",
        parentSchema?.description ?? "Correct the value.",
      );
  }
}
