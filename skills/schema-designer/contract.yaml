kind: supporting
phase: Plan
interactive: false
invokedBy: [architect]
callWhen: stored data or an API contract changes shape
may: [specs]
outcomes:
  modelled: { to: invoker, when: The schema and its migration are in the spec }
