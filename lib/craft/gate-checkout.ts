import { Checkout } from "./checkout.ts";

/** Where gates run. No agent works here and only git brings files in, so the gates see what a commit holds. */
export class GateCheckout extends Checkout {
  /** The tree that `setup` last ran on. */
  #setUpOn: string | undefined;
  #preloading: Promise<void> | undefined;

  /** Whether `setup` ran on other files than those that are here now. */
  get hasOlderSetup(): boolean {
    return this.#setUpOn !== undefined && this.#setUpOn !== this.tree;
  }

  /** Writes the files out while agents work, so that `checkOut` has only the difference left to do. */
  preload(tree: string): Promise<void> {
    // `checkOut` tries again, and reports the error.
    this.#preloading ??= super.checkOut(tree).catch(() => {});
    return this.#preloading;
  }

  override async checkOut(tree: string): Promise<void> {
    await this.#preloading;
    if (this.tree !== undefined && this.tree !== tree) {
      const [changed] = await Promise.all([
        this.git.run(["diff-tree", "-r", "-z", "--name-only", this.tree, tree]),
        super.checkOut(tree),
      ]);
      // Git does not rewrite a file when only its attributes change, and `setup` may not remove what it once installed.
      const hasNewAttributes = /(?:^|[\0/])\.gitattributes\0/.test(changed);
      const hasNewManifests = this.#setUpOn !== undefined && this.setUpFor !== this.manifests();
      if (hasNewAttributes || hasNewManifests) this.abandon();
    }
    await super.checkOut(tree);
  }

  override abandon(): void {
    super.abandon();
    this.#setUpOn = undefined;
  }

  override setUp(install: () => Promise<string | undefined>): Promise<string | undefined> {
    return super.setUp(() => {
      this.#setUpOn = this.tree;
      return install();
    });
  }
}
