# A GitHub Actions workflow that fails when an estimator is wrong. Copy it to
# .github/workflows, and name your own program and expectation.
#
# It takes mlesim from a release archive in your repository, so the version changes
# only when you say so. To make one, run this in a checkout of mlesim, and commit it:
#
#   .ci/release YOUR-REPOSITORY/tools linux/amd64
name: estimator
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - run: pip install numpy
      - name: Install mlesim
        run: |
          mkdir "$RUNNER_TEMP/mlesim"
          tar -xzf tools/mlesim-*-linux-amd64.tar.gz --strip-components=1 -C "$RUNNER_TEMP/mlesim"
          echo "$RUNNER_TEMP/mlesim" >> "$GITHUB_PATH"
      - run: >
          mlesim test --expect mle --out junit.xml --out report.html
          --out summary.md -- python3 fit.py
      - if: always()
        run: test ! -f summary.md || cat summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          name: estimator-report
          path: |
            junit.xml
            report.html
