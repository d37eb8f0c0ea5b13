kind: core
title: Hub
phase: Discover
may: [branch]
outcomes:
  change:
    to: architect
    when: Something in the repository must change or be committed
    allTheWay: builds, reviews, commits, pushes and opens a pull request
  answered: { to: done, when: The request needs no change }
