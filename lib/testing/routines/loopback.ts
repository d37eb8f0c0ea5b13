import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export interface Call {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** An object is sent as JSON. */
export type Answer = [status: number, body?: object | string, headers?: Record<string, string>];
/** Nothing means that the connection is cut. */
export type Responder = (call: Call) => Promise<Answer | undefined> | Answer | undefined;

export interface Loopback {
  url: string;
  /** Such as `GET /path`. */
  seen: string[];
  /** What the responder threw. */
  faults: string[];
  close(): void;
}

export async function serve(respond: Responder): Promise<Loopback> {
  const [seen, faults]: [string[], string[]] = [[], []];
  const server = createServer(async (request, response) => {
    const { method = "", headers } = request;
    const url = new URL(request.url ?? "", `http://${headers.host}`);
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    seen.push(`${method} ${url.pathname}`);
    try {
      const [status, content, more] = (await respond({ method, url, headers, body })) ?? [];
      if (!status) return void request.socket.destroy();
      const isJson = typeof content === "object" && !Buffer.isBuffer(content);
      response.writeHead(status, { ...(isJson && { "content-type": "application/json" }), ...more });
      response.end(isJson ? JSON.stringify(content) : content);
    } catch (error) {
      faults.push(String(error));
      response.writeHead(500).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, seen, faults, close: () => server.close().closeAllConnections() };
}
