kind: supporting
phase: Review
interactive: false
invokedBy: [reviewer]
callWhen: the diff changes UI
may: [specs]
outcomes:
  reported: { to: invoker, when: The report is written }
