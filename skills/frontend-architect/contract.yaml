kind: supporting
phase: Plan
interactive: false
invokedBy: [designer]
callWhen: the UI needs new components or shared state
needs: [spec]
may: [specs]
outcomes:
  structured: { to: invoker, when: The components and their state are in the spec }
