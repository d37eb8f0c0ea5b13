kind: supporting
phase: Review
interactive: false
invokedBy: [reviewer]
callWhen: the diff touches auth, untrusted input, secrets or dependencies
may: [specs]
outcomes:
  reported: { to: invoker, when: The report is written }
