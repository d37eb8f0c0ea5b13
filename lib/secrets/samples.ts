import type { Span } from "../base/source-file.ts";

const TELLING_WORD =
  /example|sample|placeholder|redacted|changeme|dummy|your[_-]?(?:api|key|token|secret)|[_-](?:fake|test|here)\b|qwertyui|abc123def/i;
/** A line that opens with such a label, after any marks of a list, quote, comment or emphasis. */
const LABELLED_LINE =
  /(?:^|\n)[^\p{L}\n{]*(?:(?:for )?(?:example|sample)s?(?: [a-z]+){0,2}[*_"']*[ \t]*[:：]|e\.g\.|for example,)[^\n]*$/iu;
/** How far before a credential its line may start. */
const LOOK_BACK = 300;

/** Whether something with a credential's shape is evidently made up. Real ones are random. */
export function isSample(text: string, { start, end }: Span): boolean {
  const before = start > LOOK_BACK ? `x${text.slice(start - LOOK_BACK, start)}` : text.slice(0, start);
  if (LABELLED_LINE.test(before)) return true;
  const value = text.slice(start, end);
  // A real private key holds runs of `A`, and is long enough to spell a word by chance.
  if (/^(?:-----|Private-Lines)/.test(value))
    return /[xX]{12}|EXAMPLE/.test(value) || hasSequence(value, 1, 16);
  return (
    TELLING_WORD.test(value) ||
    /(.)\1{6}/.test(value) ||
    new Set(value.slice(-16)).size < 5 ||
    hasSequence(value, 1, 7) ||
    hasSequence(value, 2, 12)
  );
}

/** Whether `length` characters count up or down: `defghij` with a stride of 1, `a1b2c3` with a stride of 2. */
function hasSequence(value: string, stride: number, length: number): boolean {
  const text = value.toLowerCase();
  return [1, -1].some((step) => {
    let run = stride;
    for (let at = stride; at < text.length && run < length; at++)
      run = text.charCodeAt(at) - text.charCodeAt(at - stride) === step ? run + 1 : stride;
    return run >= length;
  });
}
