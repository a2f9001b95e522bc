name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
    inputs:
      systems:
        description: A JSON list of runners
        type: string
        required: true

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: ${{ fromJSON(inputs.systems || '["ubuntu-24.04", "windows-latest", "macos-15"]') }}
        python: ["3.11", "3.15"] # the oldest, which the installers hold, and the newest
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      PYTHONUTF8: "1"
      EVERY_CHECK: ${{ startsWith(matrix.system, 'ubuntu') && matrix.python == '3.11' }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: env.EVERY_CHECK == 'true'
        uses: mamba-org/setup-micromamba@v3 # for actionlint
        with:
          init-shell: none
      - if: env.EVERY_CHECK == 'true'
        run: .ci/run
      - if: env.EVERY_CHECK != 'true'
        run: python packaging/dev.py test
