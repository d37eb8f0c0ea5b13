import { formatNumber } from "../base/words.ts";
import { Masker } from "./mask.ts";

/** Characters to keep from each end. */
export interface Ends {
  head: number;
  tail: number;
}

/** The start and the end of long output. It is masked first and cut second, so no cut parts a secret from its name. */
export class MaskedExcerpt {
  readonly #masker = new Masker();
  readonly #excerpt: Excerpt;

  constructor(ends: Ends) {
    this.#excerpt = new Excerpt(ends);
  }

  write(text: string): void {
    this.#excerpt.add(this.#masker.write(text));
  }

  end(): string {
    return this.#excerpt.add(this.#masker.end()).text;
  }
}

/** The two ends of text that is masked already. */
export class Excerpt {
  readonly #ends: Ends;
  #head = "";
  #tail = "";
  #length = 0;

  constructor(ends: Ends) {
    this.#ends = ends;
  }

  add(text: string): this {
    const room = this.#ends.head - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-this.#ends.tail);
    this.#length += text.length;
    return this;
  }

  get text(): string {
    const cut = this.#length - this.#head.length - this.#tail.length;
    if (cut === 0) return this.#head + this.#tail;
    // Half of a character that the cut split would not be valid text.
    const [head, tail] = [
      this.#head.replace(/[\uD800-\uDBFF]$/, ""),
      this.#tail.replace(/^[\uDC00-\uDFFF]/, ""),
    ];
    return `${head}\n… [${formatNumber(cut)} characters left out] …\n${tail}`;
  }
}
