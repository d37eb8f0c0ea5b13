import fc from "fast-check";
import { expect, test } from "vitest";
import { eventually, Rig } from "../../../testing/routines/rig.ts";
import { WRITES } from "../../../testing/routines/world.ts";

const SEED = 20_260_117;
const FAULTS = ["drop the reply", "answer 502", "kill before the attempt", "kill before the reply"];

/** The seed sets each write's order of faults. Over all the runs, every write meets every fault. */
const orders = fc.sample(fc.shuffledSubarray(FAULTS, { minLength: FAULTS.length }), {
  seed: SEED,
  numRuns: WRITES.length,
});
const plans = FAULTS.map((_, run) =>
  Object.fromEntries(WRITES.map((write, index) => [write, orders[index][run]])),
);

async function withRig(work) {
  const rig = await Rig.start();
  try {
    await work(rig, rig.world);
  } finally {
    await rig.close();
  }
}

test.concurrent.each(plans)(
  "no write happens twice: $upload, $draft_pr, $request_review, $merge_pr, $deploy",
  (plan) =>
    withRig(async (rig, world) => {
      await rig.begin();
      for (const kind of WRITES) {
        const fault = plan[kind];
        let struck: Promise<unknown> | undefined;
        world.intercept = async (write, carryOut) => {
          if (struck || (!write && fault !== "kill before the attempt")) return carryOut();
          carryOut();
          struck = fault.startsWith("kill") ? rig.restart() : Promise.resolve();
          await struck;
          return fault === "answer 502" ? [502] : undefined;
        };
        // Like an agent that asks again until it hears that the step is done.
        await rig.step(kind, kind).catch(() => {});
        expect(struck).toBeDefined();
        await struck;
        await rig.effect(kind, { state: "succeeded" });
        if (kind === "deploy") await rig.effect("smoke", { state: "succeeded" });
        const attribution = fault === "kill before the attempt" ? "acknowledged" : "observed";
        expect((await rig.step(kind, kind)).body).toMatchObject({ state: "succeeded", attribution });
      }
      expect(world.writes).toEqual(WRITES);
      expect([
        world.github.pulls.length,
        world.render.deploys.length,
        world.remote.git("rev-list", "--count", "main"),
      ]).toEqual([1, 1, "2"]);
    }),
);

test.concurrent("a write that never arrives stays unknown and is not sent again, also after a kill", () =>
  withRig(async (rig, world) => {
    for (const [index, kind] of WRITES.entries()) {
      world.intercept = (write, carryOut) => (write === kind ? undefined : carryOut());
      await rig.begin({}, WRITES.slice(0, index));
      const before = world.writes.length;
      expect(await rig.step(kind)).toMatchObject({
        status: 202,
        body: { state: "unknown", attribution: null },
      });
      let reads = 0;
      await rig.restart("SIGKILL", () => {
        world.intercept = (_, carryOut) => ++reads && carryOut();
      });
      await eventually(() => expect(reads).toBeGreaterThan(2));
      await rig.effect(kind, { state: "unknown" });
      await rig.reaches({ state: "parked" });
      expect(world.writes.slice(before)).toEqual([kind]);
    }
  }));

test.concurrent("an effect that stays unknown goes to a person", () =>
  withRig(async (rig, world) => {
    world.intercept = (write, carryOut) => (write ? undefined : carryOut());
    await rig.begin();
    await rig.step("upload");
    await rig.restart("SIGTERM", () =>
      rig.editStore("UPDATE effects SET changed_at = '2000-01-01T00:00:00.000Z'"),
    );
    await rig.reaches({
      state: "needs_person",
      note: expect.stringContaining("upload step is still unknown"),
    });
    expect(world.writes).toEqual(["upload"]);
  }));
