// One server for all the tests of a file, since starting it costs more than most of them.

import { afterAll, afterEach, beforeAll, expect, onTestFinished } from "vitest";
import { agreeableSettings } from "./github.ts";
import { RenderStandIn } from "./render.ts";
import { type Reply, Rig } from "./rig.ts";
import { type World, WRITES, type WriteKind } from "./world.ts";

export const TO_READY: WriteKind[] = WRITES.slice(0, 3);
export const TO_MERGE: WriteKind[] = WRITES.slice(0, 4);

export let rig: Rig;
export let world: World;

export function shareRig(): void {
  let repo: string;
  beforeAll(async () => {
    rig = await Rig.start();
    world = rig.world;
    repo = world.render.service.repo;
  }, 60_000);
  afterAll(() => rig.close());
  afterEach(() => {
    world.intercept = (_, carryOut) => carryOut();
    world.siteOverride = undefined;
    world.github.settings = agreeableSettings();
    Object.assign(world.render, new RenderStandIn(repo), { deploys: world.render.deploys });
  });
}

export async function expectRefusal(act: () => Promise<Reply>, words: string): Promise<void> {
  const before = world.writes.length;
  expect(await act()).toMatchObject({ status: 400, body: { message: expect.stringContaining(words) } });
  expect(world.writes.slice(before)).toEqual([]);
}

/** Moves a branch on, for the length of a test. */
export function moveBranch(name: string): void {
  const old = world.remote.head(name) as string;
  world.remote.commit(name);
  onTestFinished(() => void world.remote.git("update-ref", `refs/heads/${name}`, old));
}

export async function branch(): Promise<string> {
  return (await rig.occurrence()).branch;
}
