import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { LIMITS } from "../base/limits.ts";
import { appendEvents } from "../guard/log.ts";
import { runCli, tempTree } from "../testing/cli.ts";
import { launchDashboard } from "../testing/server.ts";
import { Access, TICKET_MINUTES } from "./access.ts";
import { callServer, findServer, signInLink } from "./client.ts";
import { knowsToken } from "./proof.ts";
import { SESSION_HOURS, STREAM_PATH, STREAM_PROTOCOL } from "./protocol.ts";
import { readRecord, writeRecord } from "./record.ts";
import { startServer } from "./server.ts";

let env: Record<string, string>;
beforeEach(() => {
  const home = tempTree();
  env = { HOME: home, CREWLOOP_HOME: join(home, "state") };
  vi.stubEnv("CREWLOOP_HOME", env.CREWLOOP_HOME);
  return () => vi.unstubAllEnvs();
});

async function serve() {
  const server = await startServer(0);
  onTestFinished(server.stop);
  return server;
}

async function launch(...args) {
  const dashboard = await launchDashboard(env, ...args);
  onTestFinished(() => dashboard.stop());
  return dashboard;
}

/** `fetch` would not let us choose the Host. */
async function statusOf(url, headers) {
  const [response] = await once(request(url, { headers, agent: false }).end(), "response");
  response.resume();
  return response.statusCode;
}

function openStream({ url, token }, { cursor = {}, headers = {} } = {}) {
  const protocols = [STREAM_PROTOCOL, ...(token ? [token] : [])];
  const socket = new WebSocket(`${url}${STREAM_PATH}?${new URLSearchParams(cursor)}`, protocols, { headers });
  const stream = { socket, cursor, texts: [], isLive: false, status: Promise.resolve(0) };
  stream.status = new Promise((resolve) => {
    socket.on("open", () => resolve(101));
    socket.on("error", ({ message }) => resolve(Number(message.slice(-3))));
  });
  socket.on("message", (data) => {
    const message = JSON.parse(String(data));
    stream.isLive ||= message.type === "caught-up";
    stream.texts.push(...(message.events ?? []).map(({ text }) => text));
    stream.cursor = message.cursor ?? stream.cursor;
  });
  return stream;
}

const log = (...texts) =>
  appendEvents(
    texts.map((text) => ({
      type: "prompt",
      text,
      time: 1,
      agent: "claude",
      conversation: "c",
      cwd: "/p",
      project: "/p",
    })),
  );

describe("who is let in", () => {
  test("Host and Origin must be the server's own, on the page, the API and the WebSocket", async () => {
    const server = await serve();
    const { port } = new URL(server.url);
    const cases = [
      [{}, true],
      [{ origin: server.url }, true],
      [{ host: `localhost:${port}`, origin: `http://localhost:${port}` }, true],
      [{ host: `example.test:${port}` }, false],
      [{ host: `example.test:${port}`, origin: `http://example.test:${port}` }, false],
      [{ host: `localhost.example.test:${port}` }, false],
      [{ host: "127.0.0.1:1" }, false],
      [{ origin: "https://example.test" }, false],
      [{ origin: "http://127.0.0.1:1" }, false],
      [{ origin: "null" }, false],
    ];
    for (const [headers, isAllowed] of cases) {
      const statuses = [
        await statusOf(server.url, headers),
        await statusOf(`${server.url}/api/crews`, { ...headers, authorization: `Bearer ${server.token}` }),
        await openStream(server, { headers }).status,
      ];
      expect(statuses, JSON.stringify(headers)).toEqual(isAllowed ? [200, 200, 101] : [403, 403, 403]);
    }
  });

  test("the API and the WebSocket need the token, and take it from no cookie or query", async () => {
    const { url, token } = await serve();
    const wrong = token.slice(1);
    expect([
      await statusOf(`${url}/api/crews`, {}),
      await statusOf(`${url}/api/crews`, { authorization: `Bearer ${wrong}` }),
      await statusOf(`${url}/api/crews?token=${token}`, { cookie: `token=${token}` }),
      (await fetch(`${url}/api/tickets`, { method: "POST" })).status,
      (await fetch(`${url}/api/role`, { method: "POST", body: "{}" })).status,
      await openStream({ url, token: undefined }).status,
      await openStream({ url, token: wrong }).status,
    ]).toEqual(Array(7).fill(401));
  });

  test("a ticket works once, and not after its time", () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const access = new Access("token");
    const [first, second] = [access.issueTicket(), access.issueTicket()];
    expect([access.redeem(first), access.redeem(first), access.redeem("")]).toEqual([
      expect.stringMatching(/^[\w-]{43}$/),
      undefined,
      undefined,
    ]);
    vi.advanceTimersByTime(TICKET_MINUTES * 60_000);
    expect(access.redeem(second)).toBeUndefined();
  });

  test("the page may load nothing inline or from elsewhere, and cannot be framed", async () => {
    const { headers } = await fetch((await serve()).url);
    expect(headers.get("content-security-policy")).toBe(
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    );
    expect(headers.get("cache-control")).toBe("no-store");
  });

  test("a bad cursor and an oversized body are refused", async () => {
    const server = await serve();
    expect(await openStream(server, { cursor: { "2026-01-01": "-1" } }).status).toBe(400);
    const headers = { "content-length": LIMITS.requestBytes + 1 };
    const upload = request(`${server.url}/sign-in`, { method: "POST", headers, agent: false });
    upload.flushHeaders();
    expect((await once(upload, "response"))[0].statusCode).toBe(413);
    upload.destroy();
  });
});

describe("a browser's token", () => {
  async function signIn(server) {
    const body = (await signInLink(server)).split("#ticket=")[1];
    return (await (await fetch(`${server.url}/sign-in`, { method: "POST", body })).json()).token;
  }
  const answers = async ({ url }, token) => [
    await knowsToken(url, token),
    await statusOf(`${url}/api/crews`, { authorization: `Bearer ${token}` }),
    await openStream({ url, token }).status,
  ];

  test("is its own, makes no sign-in link, and is useless against the next server", async () => {
    const first = await launch();
    const server = await findServer();
    const token = await signIn(server);
    expect(new Set([token, await signIn(server), server.token]).size).toBe(3);
    expect(await answers(first, token)).toEqual([true, 200, 101]);
    await expect(signInLink({ ...server, token })).rejects.toThrow("A browser cannot make a sign-in link.");
    await first.stop("SIGKILL");
    const next = await launch(["--no-open", "--port", String(first.port)]);
    expect(await answers(next, token)).toEqual([false, 401, 401]);
  });

  test("ends after its time, and so does its open stream", async () => {
    const server = await serve();
    const token = await signIn(server);
    const stream = openStream({ url: server.url, token });
    expect(await stream.status).toBe(101);
    vi.setSystemTime(Date.now() + SESSION_HOURS * 3600_000);
    onTestFinished(() => vi.useRealTimers());
    await once(stream.socket, "close");
    expect(await answers(server, token)).toEqual([false, 401, 401]);
  });

  test("from version 1, which was the user's own, stops working", async () => {
    const token = "a".repeat(43);
    writeRecord({ token });
    writeFileSync(join(env.CREWLOOP_HOME, "server.json"), JSON.stringify({ version: 1, token }));
    const server = await serve();
    expect(await answers(server, token)).toEqual([false, 401, 401]);
    expect(await answers(server, readRecord().token)).toEqual([true, 200, 101]);
  });
});

test("a bad request for a role is explained", async () => {
  const server = await serve();
  const ask = (body) => expect(callServer(server, "/api/role", { method: "POST", body })).rejects;
  for (const body of ["{", "null", '{"agent":"pi"}', '{"agent":"pi","conversation":"c","role":1}'])
    await ask(body).toThrow("The role request is invalid.");
  await ask('{"agent":"nobody","conversation":"c"}').toThrow('There is no agent "nobody".');
  await ask('{"agent":"pi","conversation":"c"}').toThrow('There is no pi conversation "c".');
});

describe("the event stream", () => {
  test("a reader that keeps being cut off while events are written gets each once, in order", async () => {
    const server = await serve();
    const written = [];
    const write = () => log(written[written.push(`event ${written.length}`) - 1]);
    const writer = setInterval(write, 1);
    onTestFinished(() => clearInterval(writer));
    const received = [];
    let cursor = {};
    for (let round = 0; round < 10; round++) {
      const stream = openStream(server, { cursor });
      await vi.waitFor(() => expect(stream.texts.length).toBeGreaterThan(round), {
        timeout: 10_000,
        interval: 3,
      });
      stream.socket.terminate();
      await once(stream.socket, "close");
      received.push(...stream.texts);
      cursor = stream.cursor;
    }
    clearInterval(writer);
    const last = openStream(server, { cursor });
    await vi.waitFor(() => expect(last.isLive).toBe(true), 10_000);
    expect([...received, ...last.texts]).toEqual(written);
  });

  test("the token and a cursor outlive a killed server", async () => {
    log("before");
    const first = await launch();
    const { token } = readRecord();
    const early = openStream({ url: first.url, token });
    await vi.waitFor(() => expect(early.texts).toEqual(["before"]), 10_000);
    await first.stop("SIGKILL");
    log("while down");
    const late = openStream({ url: (await launch()).url, token }, { cursor: early.cursor });
    await vi.waitFor(() => expect(late.isLive).toBe(true), 10_000);
    log("after");
    await vi.waitFor(() => expect(late.texts).toEqual(["while down", "after"]), 10_000);
  });
});

describe("the command", () => {
  test("records itself privately, is reused by a second run, and stops cleanly", async () => {
    env.CREWLOOP_DASHBOARD_PORT = "0";
    const dashboard = await launch(["--no-open"]);
    const { token, port, pid } = readRecord();
    expect(port).toBe(dashboard.port);
    expect(statSync(join(env.CREWLOOP_HOME, "server.json")).mode & 0o777).toBe(0o600);

    const second = runCli(["dashboard", "--no-open"], { env });
    expect(second.status).toBe(0);
    expect(second.stdout).toContain(`already running at ${dashboard.url} (process ${pid})`);
    const body = /#ticket=(\S+)/.exec(second.stdout)[1];
    expect((await fetch(`${dashboard.url}/sign-in`, { method: "POST", body })).status).toBe(200);

    expect(await dashboard.stop("SIGINT")).toBe(0);
    expect(readRecord()).toEqual({ token });
    expect(dashboard.output() + second.stdout).not.toContain(token);
  });

  test("gives the browser a private file, and no secret as an argument", async () => {
    const script = '#!/bin/sh\nprintf %s "$*" > "$HOME/arguments"\n';
    env.PATH = tempTree({ "xdg-open": script, open: script });
    for (const name of ["xdg-open", "open"]) chmodSync(join(env.PATH, name), 0o755);
    const { url } = await launch(["--port", "0"]);
    const file = join(env.CREWLOOP_HOME, "open-dashboard.html");
    await vi.waitFor(() => expect(readFileSync(join(env.HOME, "arguments"), "utf8")).toBe(file), 10_000);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readFileSync(file, "utf8")).toContain(`url=${url}/#ticket=`);
  });

  test("names a taken port, and shows the token to no program that took over a dead server's port", async () => {
    const requests = [];
    const other = createServer(({ url, rawHeaders }, response) =>
      response.end(String(requests.push(url + rawHeaders))),
    );
    await once(other.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => other.close());
    const { port } = other.address();
    expect(runCli(["dashboard", "--no-open", "--port", String(port)], { env })).toEqual({
      status: 2,
      stdout: "",
      stderr: `crewloop: Port ${port} is in use by another program.\nChoose another with --port or CREWLOOP_DASHBOARD_PORT.\n`,
    });
    expect(existsSync(join(env.CREWLOOP_HOME, "server.json"))).toBe(false);

    await (await launch()).stop("SIGKILL");
    writeRecord({ ...readRecord(), port });
    expect(await findServer()).toBeUndefined();
    expect(requests).toEqual([expect.not.stringContaining(readRecord().token)]);
  });

  test("explains a bad port and a damaged record", () => {
    expect(runCli(["dashboard", "--port", "70000"], { env }).stderr).toContain('"70000" is not a port.');
    writeRecord({ token: "" });
    writeFileSync(join(env.CREWLOOP_HOME, "server.json"), "{");
    expect(runCli(["dashboard", "--no-open", "--port", "0"], { env }).stderr).toContain(
      "server.json is damaged",
    );
  });
});
