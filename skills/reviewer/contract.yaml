kind: core
phase: Review
needs: [spec]
standalone: the user asks only for a review
may: [specs, branch, comment]
outcomes:
  pass: { to: shipper, when: No finding blocks the change, gives: [approval] }
  fail: { to: engineer, when: A finding blocks the change, limit: 3 }
