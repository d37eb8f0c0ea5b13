// Makes text fit to store or pass on. A line that may hold a secret is withheld whole, since no pattern can tell where one ends.

import { stripVTControlCharacters } from "node:util";
import { type Block, blockAfterSecret, blockUnderHeading, content } from "./blocks.ts";
import { DataMasker, WITHHELD } from "./data.ts";
import { holdsSecret, normalised } from "./line.ts";
import { secretNamesIn } from "./names.ts";
import { NearbyMasker } from "./nearby.ts";
import { maskRandom, STARS, valueMasker } from "./values.ts";

/** A longer line is withheld unread, so that output with no line breaks cannot fill the memory. */
const LONGEST_LINE = 4_000_000;
const MAX_HELD_LINES = 20;
const MAX_OPEN_BLOCKS = 8;
/** The second half of a pair such as `name: DB_PASSWORD` and `value: …`, and how many lines apart the two may be. */
const VALUE_LINE = /^[\s{,-]*["'<]?(?:\w*value|default|string|data)["']?\s*[:=>]/i;
const NAME_LINE = /^[\s{,-]*["'<]?\w*(?:name|key|id)["']?\s*[:=>]/i;
const PAIR_LINES = 3;

/** Masks text that comes in pieces, which may be cut anywhere. It gives back whole lines, and the rest at the `end`. */
export class Masker {
  readonly #maskValues: (text: string) => string;
  readonly #nearby = new NearbyMasker();
  #data: DataMasker | undefined;
  #partial = "";
  /** Lines that only a later one can show to be secret: a command that goes on, or a value that comes before its name. */
  #held: string[] = [];
  #blocks: Block[] = [];
  #pairLinesLeft = 0;
  #last = "";

  constructor(maskValues: (text: string) => string = valueMasker()) {
    this.#maskValues = maskValues;
  }

  write(text: string): string {
    const lines = text.split("\n");
    lines[0] = this.#partial.length > LONGEST_LINE ? this.#partial : this.#partial + lines[0];
    this.#partial = lines.pop() as string;
    return lines.map((line) => this.#take(line, "\n")).join("");
  }

  end(): string {
    const rest = this.#partial === "" ? "" : this.#take(this.#partial, "");
    this.#partial = "";
    return rest + this.#held.splice(0).join("");
  }

  /** A copy of JSON data, with the same shape. */
  data(value: unknown): unknown {
    this.#data ??= new DataMasker((text) => {
      const masker = new Masker(this.#maskValues);
      return masker.write(text) + masker.end();
    });
    return this.#data.mask(value);
  }

  #take(raw: string, ending: string): string {
    if (raw.length > LONGEST_LINE) return this.#withhold(ending);
    // Colours may stand between a name and its value, and UTF-16 puts a NUL between all letters.
    const line = (raw.includes("\x1b") ? stripVTControlCharacters(raw) : raw).replace(/^\uFEFF|\0|\r$/g, "");
    this.#blocks = this.#blocks.filter((isInside) => isInside(line));
    const isInside = this.#blocks.length > 0;
    const json = isInside ? undefined : this.#maskJson(line);
    if (json !== undefined) return this.#keep(json + ending);
    this.#nearby.see(line);
    this.#open(blockUnderHeading(line));

    if (this.#isSecret(line)) this.#open(blockAfterSecret(line));
    else if (!isInside) return this.#pass(line, ending);
    return this.#withhold(ending);
  }

  /** By itself, as the end of a command over several lines, or as half of a pair. */
  #isSecret(line: string): boolean {
    const text = content(line);
    if (this.#pairLinesLeft-- > 0 && VALUE_LINE.test(text)) return true;
    if (NAME_LINE.test(text) && secretNamesIn(normalised(text.replace(NAME_LINE, ""))).length > 0) {
      this.#pairLinesLeft = PAIR_LINES;
      if (this.#held.length > 0) return true;
    }
    const isLast = this.#held.length > 0 && (!continues(line) || this.#held.length === MAX_HELD_LINES);
    return (
      holdsSecret(line) || (isLast && continues(this.#last) && holdsSecret([...this.#held, line].join(" ")))
    );
  }

  #pass(line: string, ending: string): string {
    const text = content(line);
    // The last line of a key's body is too short to look random.
    const endsKey =
      this.#last.trimEnd().endsWith(STARS) &&
      /^\s*[\w+/]*(?:[\d+/]|[a-z][A-Z])[\w+/]*=*$/.test(text.slice(0, 100));
    const kept = (endsKey ? STARS : this.#nearby.mask(maskRandom(this.#maskValues(line)))) + ending;
    if (!(continues(line) || VALUE_LINE.test(text)) || this.#held.length === MAX_HELD_LINES)
      return this.#keep(kept);
    const earlier = continues(this.#last) ? "" : this.#held.splice(0).join("");
    this.#last = kept;
    this.#held.push(kept);
    return earlier;
  }

  #open(block: Block | undefined): void {
    if (block && this.#blocks.length < MAX_OPEN_BLOCKS) this.#blocks.push(block);
  }

  #keep(line: string): string {
    this.#last = line;
    return this.#held.splice(0).join("") + line;
  }

  /** One notice stands for a run of withheld lines. */
  #withhold(ending: string): string {
    const isRepeat = this.#last === WITHHELD;
    this.#held = [];
    this.#last = WITHHELD;
    return isRepeat ? "" : WITHHELD + ending;
  }

  /** Agents and tools put whole files into one line of JSON, whose strings are masked one by one. */
  #maskJson(line: string): string | undefined {
    if (!/^(?:\{"|\[["{])/.test(line) || !/[\]}]$/.test(line)) return undefined;
    try {
      return JSON.stringify(this.data(JSON.parse(line)));
    } catch {
      return undefined;
    }
  }
}

function continues(line: string): boolean {
  return /^[^|].*\|$|\\$/.test(line.trimEnd().slice(-200));
}

/** `loaded` holds more values that are known to be secret. */
export function maskText(text: string, loaded: readonly string[] = []): string {
  const masker = new Masker(valueMasker(undefined, loaded));
  return masker.write(text) + masker.end();
}
