version: 1
name: crewloop
description: Roles that take a change from request to pull request, by way of a spec and a review.
entry: [crewloop-hub]
afk: direct

facts:
  spec:
    description: This change has a spec.
    evidence: { file: "specs/changes/*/tasks.md" }
  direction: Its look is settled, or it has no UI.
  approval:
    description: The reviewer passed the change as it is now.
    evidence: { file: "specs/changes/*/.spec.yaml", line: "review: pass" }

# A path or command belongs to the first power that matches it.
powers:
  specs:
    description: write in specs/
    write: ["specs/**"]

  # Voids nothing, so that the shipper can raise the version after the review. The rest of a manifest is code.
  version:
    description: set the version
    versionOnly: true
    write:
      - "**/{package.json,package-lock.json,npm-shrinkwrap.json,deno.json,jsr.json}"
      - "**/{Cargo.toml,Cargo.lock,pyproject.toml,uv.lock,pubspec.yaml,gradle.properties,pom.xml}"
      - "**/{VERSION,version.txt}"
    run: [npm version *, pnpm version *, yarn version]
    only: [shipper, engineer, devops-specialist]

  docs:
    description: write READMEs, docs or changelogs
    write:
      - "docs/**"
      - "**/{README,CHANGELOG,ChangeLog,CONTRIBUTING}"
      - "**/{README,Readme,ReadMe,readme}.{md,MD,*.md,mdx,rst,txt}"
      - "**/{CHANGELOG,Changelog,ChangeLog,changelog}.{md,MD,*.md,mdx,rst,txt}"
      - "**/{CONTRIBUTING,Contributing,contributing}.{md,MD,*.md,mdx,rst,txt}"
    voids: [approval]
    only: [docs-writer]

  code:
    description: write code, tests or configuration
    write: ["**"]
    voids: [approval]

  branch:
    description: switch branch
    only: [crewloop-hub, architect, reviewer, shipper]
    run: [git switch, git checkout, git pull --ff-only, gh pr checkout]
    # These discard work or move a branch. With `--`, checkout only writes files.
    except:
      - git checkout --
      - git checkout -B
      - git switch -C
      - git switch --force-create
      - git switch --discard-changes
      - git * -f
      - git * --force

  # Conflicts are code, so the role that resolves them must be able to continue. The result is reviewed before a push.
  rebase:
    description: rebase or merge locally
    only: [engineer, shipper]
    run: [git rebase, git merge, git pull, git add]

  comment:
    description: comment on pull requests
    only: [reviewer, shipper]
    run: [gh pr review, gh pr comment]

  git:
    description: commit, push, publish or otherwise change git
    only: [shipper]
    run:
      - git am
      - git branch *
      - git branch -u
      - git branch --set-upstream-to
      - git branch --unset-upstream
      - git checkout
      - git cherry-pick
      - git commit
      - git commit-tree
      - git fast-import
      - git filter-branch
      - git filter-repo
      - git notes
      - git push
      - git reflog delete
      - git reflog expire
      - git remote *
      - git replace *
      - git reset
      - git revert
      - git send-pack
      - git stash
      - git submodule add
      - git subtree
      - git switch
      - git symbolic-ref * *
      - git tag *
      - git update-ref
      - git worktree
      - gh api -X
      - gh api --method
      - gh api -f
      - gh api -F
      - gh api --field
      - gh api --raw-field
      - gh api --input
      - gh pr *
      - gh issue *
      - gh release *
      - gh repo *
      - gh label *
      - gh secret *
      - gh variable *
      - gh workflow *
      - gh run cancel
      - gh run delete
      - gh run rerun
      - npm publish
      - npm unpublish
      - pnpm publish
      - yarn publish
      - yarn npm publish
      - bun publish
      - deno publish
      - npx jsr publish
      - npx lerna publish
      - npx changeset publish
      - cargo publish
      - uv publish
      - poetry publish
      - twine upload
      - gem push
      - dart pub publish
      - mvn deploy
    except:
      - "* publish --dry-run"
      - git checkout --
      - git branch --list
      - git branch -l
      - git branch --contains
      - git branch --merged
      - git branch --no-merged
      - git tag --list
      - git tag -l
      - git tag --contains
      - git tag --points-at
      - git tag --merged
      - git notes list
      - git notes show
      - git remote get-url
      - git remote show
      - git stash list
      - git stash show
      - git worktree list
      - gh api GET
      - gh api * GET
      - gh * list
      - gh * view
      - gh * status
      - gh * get
      - gh pr checks
      - gh pr diff
      - gh release download
      - gh repo clone

craft: { build: engineer, review: reviewer, ship: shipper }
