# SPDX-License-Identifier: MIT
# The regression gate, on a runner that can reach the lab hosts. docs/running.md has the set-up.
name: gate

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gate:
    # A run has root on the lab hosts, so it takes only code from people who can push here.
    if: >-
      vars.LEAKBENCH_PLATFORMS != '' &&
      (github.event_name == 'push' ||
      github.event_name == 'schedule' ||
      github.event_name == 'workflow_dispatch' ||
      (github.event_name == 'pull_request' &&
      github.event.pull_request.head.repo.full_name == github.repository))
    runs-on: [self-hosted, linux, leakbench]
    timeout-minutes: 720
    strategy:
      fail-fast: false
      matrix:
        platform: ${{ fromJSON(vars.LEAKBENCH_PLATFORMS || '["twin"]') }}
    # A run that is cancelled has no time to hand its hosts back.
    concurrency:
      group: leakbench-${{ matrix.platform }}
      cancel-in-progress: false
    env:
      PLATFORM: ${{ matrix.platform }}
      TIER: ${{ vars.LEAKBENCH_TIER || 'quick' }}
      SOUND: ${{ vars.LEAKBENCH_EXPECT }}
      LEAKBENCH_HOSTS: ${{ vars.LEAKBENCH_HOSTS || 'hosts' }}
    steps:
      # Its clean-up removes the last job's results, so none can pass for this one's.
      - uses: actions/checkout@v4
        with:
          clean: true
          persist-credentials: false
      - name: Set up
        run: make setup
      # Exit 1 is a failed test, which compare reports with the rest.
      - name: Run
        run: |
          .venv/bin/leakbench run --platform "$PLATFORM" --tier "$TIER" \
            --seed "$GITHUB_RUN_NUMBER" --out results/gate || [ $? -eq 1 ]
      - name: Compare
        run: |
          .venv/bin/leakbench compare "baselines/$PLATFORM.json" results/gate --strict \
            --markdown "$GITHUB_STEP_SUMMARY" --junit results/gate/junit.xml
      # A baseline can hold a leak that was accepted. These may have none at all.
      - name: Expect no leak
        if: ${{ !cancelled() && env.SOUND != '' }}
        run: |
          read -ra chosen <<< "$SOUND"
          .venv/bin/leakbench run --platform "$PLATFORM" "${chosen[@]}" --expect no-leak \
            --seed "$GITHUB_RUN_NUMBER" --out results/sound
      - name: Keep the results
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: results-${{ matrix.platform }}
          path: |
            results/gate
            results/sound
