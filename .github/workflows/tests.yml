# The tests on real Windows and macOS. `.ci/run` covers Linux, the editors and the downloaded neural model.
name: Tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      # Any Python is enough: run.py gets uv, and uv gets the version in .python-version.
      - run: python run.py test --ignore tests/editors
