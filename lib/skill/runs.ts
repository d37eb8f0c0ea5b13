import type { Span } from "../base/source-file.ts";

/**
 * Makes a search for the runs of at least `length` characters that `member` matches. It must treat all
 * characters outside ASCII alike. The search leaps `length` characters at a time, so it is quicker than a regex.
 */
export function runFinder(member: RegExp, length: number): (text: string) => Span[] {
  const table = new Uint8Array(129).map((_, code) => Number(member.test(String.fromCharCode(code))));
  const isMember = (code: number): boolean => table[Math.min(code, 128)] === 1;
  return (text) => {
    const runs: Span[] = [];
    const size = text.length;
    for (let start = 0; start + length <= size; ) {
      let gap = start + length - 1;
      while (gap >= start && isMember(text.charCodeAt(gap))) gap--;
      if (gap < start) {
        gap = start + length;
        while (gap < size && isMember(text.charCodeAt(gap))) gap++;
        runs.push({ start, end: gap });
      }
      start = gap + 1;
    }
    return runs;
  };
}
