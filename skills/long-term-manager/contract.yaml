kind: supporting
title: Long-term manager
phase: Discover
interactive: false
invokedBy: [crewloop-hub]
callWhen: the work spans many conversations
may: [specs]
outcomes:
  tracked: { to: invoker, when: The tracker is current and names the next step }
