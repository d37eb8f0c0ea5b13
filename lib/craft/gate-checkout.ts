import { Checkout } from "./checkout.ts";

/** Where gates run. No agent works here and only git brings files in, so the gates see what a commit holds. */
export class GateCheckout extends Checkout {
  /** Settles once what is being done in the background is over. */
  idle: Promise<void> | undefined;
  /** The tree that `setup` last ran on. */
  #setUpOn: string | undefined;

  /** Whether `setup` ran on other files than those that are here now. */
  get hasOlderSetup(): boolean {
    return this.#setUpOn !== undefined && this.#setUpOn !== this.tree;
  }

  /** Writes the files out while agents work, so that `checkOut` has only the difference left to do. */
  preload(tree: string): void {
    // After a failure `checkOut` starts afresh, and reports the error.
    this.idle ??= super.checkOut(tree).catch(() => this.abandon());
  }

  /** Removes what the gates left, while the run goes on. */
  tidy(): void {
    this.idle = this.removeLeftovers().catch(() => this.abandon());
  }

  override async checkOut(tree: string): Promise<void> {
    await this.idle;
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
