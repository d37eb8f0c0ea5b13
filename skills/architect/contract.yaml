kind: core
phase: Plan
interactive: false
may: [specs, branch]
outcomes:
  specified: { to: engineer, when: The spec leaves no UI to design, gives: [spec, direction] }
  has-ui: { to: designer, when: The spec has UI with no pattern to copy, gives: [spec], voids: [direction] }
