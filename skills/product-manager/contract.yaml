kind: supporting
phase: Discover
interactive: false
invokedBy: [crewloop-hub]
callWhen: scope or priority is in doubt
may: [specs]
outcomes:
  framed: { to: invoker, when: "The goal, the scope and the measure of success are stated" }
