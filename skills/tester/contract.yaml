kind: supporting
phase: Build
interactive: false
invokedBy: [engineer]
callWhen: the behaviour is risky or hard to test
needs: [spec]
may: [specs, code]
outcomes:
  tested: { to: invoker, when: The tests are written and their results reported }
