import { expect, test } from "vitest";
import { indexTerms, matcherFor, queryTerms } from "./search-terms.ts";

test("words lose case, accents and width, and unspaced scripts give characters and pairs", () => {
  expect(indexTerms("Café STRAßE ＡＰＩ-v2")).toEqual(["cafe", "strasse", "api", "v2"]);
  expect(indexTerms("api返金")).toEqual(["api", "返", "金", "返金"]);
  expect([queryTerms("工作日"), queryTerms("日"), queryTerms("ไทย")]).toEqual([
    ["工作", "作日"],
    ["日"],
    ["ไท", "ทย"],
  ]);
});

test("a filter needs every word, in any of the texts", () => {
  const texts = ["Résumé.md", undefined, "[x]"];
  const queries = ["resume [", "RÉSUMÉ.MD", "", "resume y", "r.s"];
  expect(queries.map((query) => matcherFor(query)(texts))).toEqual([true, true, true, false, false]);
});
