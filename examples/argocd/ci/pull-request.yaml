# Copy this to .github/workflows/, and set the variables MULLION_REPOSITORY and MULLION_REF.
name: Flows

on: pull_request

permissions:
  contents: read

jobs:
  diff:
    # Its image has kustomize.
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.MULLION_REPOSITORY }}
          # The version that your operator runs, so that the same code judges.
          ref: ${{ vars.MULLION_REF }}
          path: .mullion
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Install mullion
        working-directory: .mullion
        run: npm ci && npm pack && npm install --global ./mullion-*.tgz
      - name: Judge the edits
        # Naming the shell turns on pipefail.
        shell: bash
        run: ci/diff.sh "origin/$GITHUB_BASE_REF" | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"
