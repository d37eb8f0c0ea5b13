// Once the server has stopped, any program may take its port. So the page and the commands
// send the token only to a server that has just shown that it knows it.

export const PROOF_PATH = "/proof";

const bytes = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);
const base64 = (buffer: ArrayBuffer): string => btoa(String.fromCharCode(...new Uint8Array(buffer)));

/** The host is part of it, so that a program on one port cannot pass on the answer of the server on another. */
export async function proofOf(token: string, host: string, challenge: string): Promise<string> {
  const key = await crypto.subtle.importKey("raw", bytes(token), { name: "HMAC", hash: "SHA-256" }, false, [
    "sign",
  ]);
  return base64(await crypto.subtle.sign("HMAC", key, bytes(`${host} ${challenge}`)));
}

const TIMEOUT_MS = 10_000;

/** Whether what answers at `url` knows this token. Rejects if nothing answers. */
export async function knowsToken(url: string, token: string): Promise<boolean> {
  const challenge = crypto.randomUUID();
  const tokenId = base64(await crypto.subtle.digest("SHA-256", bytes(token)));
  const response = await fetch(`${url}${PROOF_PATH}?${new URLSearchParams({ challenge, tokenId })}`, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
    redirect: "error",
  });
  return (await response.text()) === (await proofOf(token, new URL(url).host, challenge));
}
