# A GitHub Actions workflow for an implementer's repository. Save it under
# .github/workflows/, and set the three values below.
name: conform

on:
  push:
  pull_request:
  schedule:
    - cron: "0 3 * * *"

permissions:
  contents: read

env:
  CONFORM: github.com/tfconform/conform/cmd/conform@v0.1.0 # pinned, so that a seed keeps its cases
  ADAPTER: python3 tools/conform_adapter.py
  PROFILE: base

jobs:
  # The seed is fixed, so this fails only when the implementation changes.
  certify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: { go-version: "1.26", cache: false }
      - run: go install "$CONFORM" && sudo apt-get update && sudo apt-get install -y graphviz
      # Build your implementation here.
      - run: conform run --adapter "$ADAPTER" --profile "$PROFILE" --out results
      # A run can pass and still earn no certificate. This fails if it is withheld.
      - run: cat results/certificate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: conform, path: results }

  # Each night, four machines share the cases of a new seed.
  fuzz:
    if: github.event_name == 'schedule'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: { shard: [1, 2, 3, 4] }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: { go-version: "1.26", cache: false }
      - run: go install "$CONFORM"
      # Build your implementation here.
      - run: conform fuzz --adapter "$ADAPTER" --profile "$PROFILE" --for 20m --seed "$GITHUB_RUN_ID" --shard ${{ matrix.shard }}/4 --out results
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: "shard-${{ matrix.shard }}", path: results }

  merge:
    needs: fuzz
    if: ${{ !cancelled() && needs.fuzz.result != 'skipped' }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-go@v5
        with: { go-version: "1.26", cache: false }
      - run: go install "$CONFORM" && sudo apt-get update && sudo apt-get install -y graphviz
      - uses: actions/download-artifact@v4
        with: { pattern: shard-*, path: shards }
      - run: conform report shards/* --out merged
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with: { name: conform-nightly, path: merged }
