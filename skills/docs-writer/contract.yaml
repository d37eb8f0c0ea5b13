kind: supporting
phase: Build
interactive: false
invokedBy: [engineer, crewloop-hub]
callWhen: a README, doc or changelog needs work
may: [docs]
outcomes:
  written: { to: invoker, when: The docs are updated or the advice is given }
