kind: supporting
phase: Discover
interactive: false
invokedBy: [crewloop-hub]
callWhen: a choice hangs on unknown facts
may: [specs]
outcomes:
  reported: { to: invoker, when: The question is answered or shown to be open }
