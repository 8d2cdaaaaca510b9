name: release

# A version tag builds, checks and publishes. A manual run stops before publishing.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64 }
          - { runner: ubuntu-24.04-arm, target: aarch64 }
          - { runner: macos-15-intel, target: x86_64 }
          - { runner: macos-15, target: aarch64 }
          - { runner: windows-2025, target: x64 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: cargo test --locked --features ndarray
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          args: --release --out dist
          manylinux: auto
      - name: Test the wheel
        run: |
          python -m pip install dist/*.whl pytest scikit-learn==1.9.1 pandas polars pyarrow
          python -m pytest --slow tests/python/test_{auc,refusals,differential,roc,groups,accumulator}.py
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.runner }}
          path: dist

  musllinux:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64 }
          - { runner: ubuntu-24.04-arm, target: aarch64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          args: --release --out dist
          manylinux: musllinux_1_2
      - name: Test the wheel on Alpine
        # scikit-learn has no wheel for musl, which rules out the tests that import it.
        run: |
          docker run --rm --volume "$PWD:/project:ro" --workdir /project python:3.13-alpine sh -ec '
            pip install --only-binary :all: dist/*.whl pytest scipy pandas polars pyarrow
            pytest -p no:cacheprovider tests/python/test_refusals.py tests/python/test_groups.py \
              tests/python/test_accumulator.py tests/python/test_inference.py
          '
      - uses: actions/upload-artifact@v7
        with:
          name: musllinux-${{ matrix.target }}
          path: dist

  # abi3 does not cover this interpreter, so PyO3 ignores the feature and builds for 3.14t alone.
  free-threaded:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64 }
          - { runner: ubuntu-24.04-arm, target: aarch64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.14t"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          args: --release --out dist --interpreter python3.14t
          manylinux: auto
      - name: Test the wheel
        # polars has no wheel for this interpreter, which rules out the tests that import it.
        run: |
          python -m pip install dist/*-cp314t-*.whl pytest scikit-learn==1.9.1 pandas pyarrow
          python -c 'import sys, rocauc; assert not sys._is_gil_enabled()'
          python -m pytest --slow tests/python/test_{auc,refusals,differential,roc,groups,inference}.py
      - uses: actions/upload-artifact@v7
        with:
          name: free-threaded-${{ matrix.target }}
          path: dist

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: sdist
          path: dist

  publish:
    # A manual run can be started on a tag too.
    if: github.event_name == 'push' && github.ref_type == 'tag'
    needs: [wheel, musllinux, free-threaded, sdist]
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
