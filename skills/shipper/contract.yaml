kind: core
phase: Ship
needs: [spec, approval]
may: [specs, version, branch, rebase, comment, git]
outcomes:
  shipped: { to: done, when: The change is shipped }
  new-task: { to: crewloop-hub, when: The user has another task, voids: [spec, direction, approval], manual: true }
  rework: { to: engineer, when: Shipping shows that code must change, limit: 2 }
