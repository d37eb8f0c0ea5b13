# Tagging and publishing share a workflow, because a tag pushed with the default token starts no other.
name: Release

on:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: release

jobs:
  test:
    permissions:
      contents: read
    uses: ./.github/workflows/test.yml

  tag:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
    outputs:
      released: ${{ steps.tag.outputs.released }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - id: tag
        name: Tag a version that has no tag yet
        run: |
          tag="v$(node --print 'require("./package.json").version')"
          if ! git show-ref --verify --quiet "refs/tags/$tag"; then
            git tag "$tag" "$GITHUB_SHA"
            git push origin "refs/tags/$tag"
          fi
          # Also true when this run is repeated after publishing failed.
          if [ "$(git rev-parse "refs/tags/$tag^{commit}")" = "$GITHUB_SHA" ]; then
            echo "released=true" >> "$GITHUB_OUTPUT"
          fi

  publish:
    needs: tag
    if: needs.tag.outputs.released == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    environment: npm
    permissions:
      contents: read
      # npm exchanges this job's identity for a short-lived token, so none is stored.
      id-token: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          # Trusted publishing needs npm 11.5.1 or later, which Node 24 brings.
          node-version: 24
          registry-url: https://registry.npmjs.org
          package-manager-cache: false
      # Any script in this job could publish, so those of dependencies do not run.
      - run: npm ci --ignore-scripts
      - name: Pack, naming the repository as trusted publishing requires
        run: |
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm pack
      - name: Publish
        run: |
          channel="$(node --print 'require("./package.json").version.includes("-") ? "next" : "latest"')"
          npm publish ./*.tgz --access public --tag "$channel"
