#!/usr/bin/env node
// The `crewloop` executable. Node's compile cache covers only what is loaded after it is switched on.

import module from "node:module";

// Node 20 has none.
(module as { enableCompileCache?(): unknown }).enableCompileCache?.();
import("./cli.ts");
