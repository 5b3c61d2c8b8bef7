# A GitHub Actions workflow that fails when an estimator is wrong. Copy it to
# .github/workflows, and name your own program and expectation.
name: estimator
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
      - run: pip install numpy
      - run: go install github.com/mlesim/mlesim/cmd/mlesim@latest
      - run: >
          mlesim test --expect mle --out junit.xml --out report.html
          --out summary.md -- python3 fit.py
      - if: always()
        run: test ! -f summary.md || cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: estimator-report
          path: |
            junit.xml
            report.html
