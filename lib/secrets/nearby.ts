// A password often has no name of its own: it is an argument of a call, a cell of a row, or a line below its label.

import { isSourcePath, normalised } from "./line.ts";
import { secretNamesIn } from "./names.ts";
import { looksLikeValue, STARS } from "./values.ts";

/** Words that stand near a password and do not name it. */
const SIGNS_IN =
  /log[ _-]?(?:in|on)|sign[ _-]?in|auth(?!or\b)|requirepass|connect|crypt|argon|pbkdf|hmac|jwt|mysql|maria|postgres|mongo|redis|jdbc|sequelize|ldap|smtp|ftp|\b(?:pdo|root|admin|user(?:name)?)\b/i;
/** Lines below such a line, not counting blank ones. */
const REACH = 4;
/** A commit's id, a test's name, a version, a file's name, an id that ends in a number, and a name such as `sqlite3`. */
const HARMLESS =
  /^(?:[a-f\d]{7,12}|[a-f\d]{40}|Test[A-Z].*|[\w.-]*[@-]?\d+\.\d+.*|[\w.-]+\.[a-z]{1,4}|[A-Za-z_-]+[_-]\d+|[A-Za-z_.-]+(?:2[A-Z]|64|256|512)[A-Za-z_.-]*|(?:sqlite|python|psycopg)\d)$/;
const SHORTEST = 7;

/** Stars out the words that look like a password, on and just below a line that speaks of one. It is given each line in turn. */
export class NearbyMasker {
  #linesLeft = 0;

  see(line: string): void {
    const text = normalised(line);
    const isCue = SIGNS_IN.test(text) || secretNamesIn(text).some(({ certainty }) => certainty === "certain");
    if (isCue) this.#linesLeft = REACH + 1;
    else if (line.trim() !== "") this.#linesLeft--;
  }

  mask(line: string): string {
    if (this.#linesLeft <= 0) return line;
    const masked = line.replace(/[^\s"'`()[\]{}<>,;:=|]+/g, (word) =>
      isSourcePath(word) ? word : word.replace(/[^/\\]+/g, (part) => (isPassword(part) ? STARS : part)),
    );
    // The next row may hold another.
    if (masked !== line) this.#linesLeft = REACH + 1;
    return masked;
  }
}

function isPassword(word: string): boolean {
  const isHarmless = word.length < SHORTEST || word.length > 200 || HARMLESS.test(word);
  return !isHarmless && /\p{L}/u.test(word) && looksLikeValue(word);
}
