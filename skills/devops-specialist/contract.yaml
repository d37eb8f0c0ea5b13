kind: supporting
title: DevOps specialist
phase: Ship
interactive: false
invokedBy: [shipper]
callWhen: CI, build or deployment must change for this to ship
needs: [spec]
may: [specs, version, code]
outcomes:
  adjusted: { to: reviewer, when: The pipeline work is finished, limit: 2 }
