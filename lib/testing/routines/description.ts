// GitHub's published descriptions of its REST and GraphQL APIs, as checks on the stand-in's traffic.

import { readFileSync } from "node:fs";
import { Ajv, type ValidateFunction } from "ajv";
import { buildSchema, type GraphQLSchema } from "graphql";
import { pinnedFile } from "../agents/toolchain.ts";

// biome-ignore lint/suspicious/noExplicitAny: any part of a description or a message
export type Json = any;

const description: Json = JSON.parse(readFileSync(pinnedFile("github-rest"), "utf8"));

export const graphqlSchema: GraphQLSchema = buildSchema(readFileSync(pinnedFile("github-graphql"), "utf8"), {
  assumeValid: true,
});

/** With references followed, and OpenAPI's `nullable` said as JSON Schema says it. */
function expand(part: Json): Json {
  if (Array.isArray(part)) return part.map(expand);
  if (!part || typeof part !== "object") return part;
  if (part.$ref)
    return expand(
      part.$ref
        .split("/")
        .slice(1)
        .reduce((at: Json, key: string) => at[key], description),
    );
  const { nullable, example: _, examples: __, ...rest } = part;
  const expanded = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, expand(value)]));
  return nullable === true ? { anyOf: [expanded, { type: "null" }] } : expanded;
}

const ajv = new Ajv({
  strict: false,
  validateFormats: false,
  validateSchema: false,
  code: { optimize: false },
});
const checks = new WeakMap<object, ValidateFunction>();

function assertFits(schema: Json, value: unknown, what: string): void {
  if (!checks.has(schema)) checks.set(schema, ajv.compile(schema));
  const check = checks.get(schema) as ValidateFunction;
  if (!check(value)) throw new Error(`${what}: ${ajv.errorsText(check.errors)}`);
}

/** Adds the required properties that `given` leaves out. What is given is never changed. */
function complete(schema: Json, given: Json): Json {
  if (schema.anyOf) return given === undefined || given === null ? null : complete(schema.anyOf[0], given);
  if (schema.oneOf && given === undefined) return complete(schema.oneOf[0], given);
  if (schema.type === "array") return (given ?? []).map((item: Json) => complete(schema.items, item));
  if (!schema.properties)
    return (
      given ?? schema.enum?.[0] ?? { string: "", boolean: false, object: {} }[schema.type as string] ?? 0
    );
  const keys = new Set<string>([...(schema.required ?? []), ...Object.keys(given ?? {})]);
  return Object.fromEntries(
    [...keys].map((key) => {
      if (!schema.properties[key]) throw new Error(`The description has no property ${key}.`);
      return [key, complete(schema.properties[key], given?.[key])];
    }),
  );
}

const operations = new Map<string, Json>();

function operationOf(route: string): Json {
  const [method = "", path = ""] = route.split(" ");
  if (!operations.has(route)) operations.set(route, expand(description.paths[path]?.[method.toLowerCase()]));
  if (!operations.get(route)) throw new Error(`The description has no ${route}.`);
  return operations.get(route);
}

export function checkRequest(route: string, query: URLSearchParams, body: Json): void {
  const { parameters, requestBody } = operationOf(route);
  for (const [name, value] of query) {
    const schema = parameters.find((one: Json) => one.in === "query" && one.name === name)?.schema;
    if (!schema) throw new Error(`${route} takes no ${name}.`);
    assertFits(schema, schema.type === "integer" ? Number(value) : value, `${route} ${name}`);
  }
  if (body === undefined && !requestBody?.required) return;
  const { schema } = requestBody.content["application/json"];
  assertFits(schema, body, route);
  complete(schema, body);
}

/** The whole reply, from the part that matters. Throws unless the description allows it. */
export function describedReply(route: string, status: number, part: Json): Json {
  const schema = operationOf(route).responses[status]?.content["application/json"].schema;
  if (!schema) throw new Error(`${route} never answers ${status}.`);
  const reply = complete(schema, part);
  assertFits(schema, reply, `${route} ${status}`);
  return reply;
}
