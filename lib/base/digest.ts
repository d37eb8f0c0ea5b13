import { createHash } from "node:crypto";

/** In hexadecimal. */
export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Git may check text out with other line ends, so CRLF counts as LF. A binary file counts as it is. */
export function sha256IgnoringLineEnds(content: Uint8Array): string {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  if (!bytes.includes("\r\n") || bytes.includes(0)) return sha256(bytes);
  return sha256(Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
}
