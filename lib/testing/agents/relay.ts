import { request } from "node:http";
import { text } from "node:stream/consumers";
import { serveOnLoopback } from "./loopback.ts";

interface Message {
  role: string;
  content: string | { text?: string }[];
}

function asReminder(message: Message): Message {
  if (message.role !== "system") return message;
  const { content } = message;
  const words = typeof content === "string" ? content : content.map((block) => block.text ?? "").join("\n");
  return { role: "user", content: `<system-reminder>\n${words}\n</system-reminder>` };
}

/**
 * Claude Code sends its skill list in a `system` message among the others, which aimock discards. This
 * relay to `target` recasts such messages as the reminders that Claude Code sends to older models.
 */
export function relaySystemMessages(target: string): Promise<string> {
  return serveOnLoopback(async (incoming, outgoing) => {
    let body = await text(incoming);
    if (incoming.url?.startsWith("/v1/messages")) {
      const sent = JSON.parse(body) as { messages: Message[] };
      body = JSON.stringify({ ...sent, messages: sent.messages.map(asReminder) });
    }
    request(target + incoming.url, { method: incoming.method }, (reply) => {
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
    })
      .on("error", () => outgoing.destroy())
      .end(body);
  });
}
