# An example for an engine's repository: four jobs share one run in a lab, and a fifth gives its
# verdict. Copy it to .github/workflows/, then set the variables FRAMELAB_SERVER and FRAMELAB_GIT
# (where framelab is cloned from) and the secret FRAMELAB_TOKEN (of the role `ci`).
name: framelab

on:
  push:
    branches: [master, "branch-*"]
    paths: ["engines/director/**", "graphics/macgui/**"]
  pull_request:
    paths: ["engines/director/**", "graphics/macgui/**"]

permissions:
  contents: read

env:
  SERVER: ${{ vars.FRAMELAB_SERVER }}
  COMMIT: ${{ github.event.pull_request.head.sha || github.sha }}

jobs:
  build:
    # GitHub gives no secrets to a pull request from a fork.
    if: ${{ !github.event.pull_request.head.repo.fork }}
    runs-on: ubuntu-24.04
    # No two builds of ScummVM are equal, so each has a run of its own. "Re-run failed jobs" keeps
    # these outputs, and runs only what is missing; "Re-run all jobs" builds again and starts afresh.
    outputs:
      key: ${{ github.repository }}/${{ github.run_id }}/${{ github.run_attempt }}
      artifact: programs-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ env.COMMIT }}
      - name: Build the engine and framelab
        env:
          FRAMELAB_GIT: ${{ vars.FRAMELAB_GIT }}
        run: |
          sudo apt-get update && sudo apt-get install -y libsdl2-dev libpng-dev
          ./configure --disable-all-engines --enable-engine=director
          make -j"$(nproc)"
          mkdir dist
          cp scummvm gui/themes/*.zip dist
          for name in classicmacfonts encoding fonts macgui; do cp "dists/engine-data/$name.dat" dist; done
          cp -r engines/director/lingo/tests dist/lingo
          cargo install --locked --git "$FRAMELAB_GIT" --root tools framelab
          # An artifact loses its files' modes, and a tar keeps them.
          tar cf programs.tar dist tools
      - uses: actions/upload-artifact@v4
        with:
          name: programs-${{ github.run_attempt }}
          path: programs.tar

  shard:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ env.COMMIT }}
          fetch-depth: 0 # the path filter leaves commits without a run, so the baseline may be far back
      - uses: actions/download-artifact@v4
        with:
          name: ${{ needs.build.outputs.artifact }}
          path: ${{ runner.temp }}
      - name: Run a quarter of the cases
        env:
          FRAMELAB_TOKEN: ${{ secrets.FRAMELAB_TOKEN }}
          KEY: ${{ needs.build.outputs.key }}
          # The full name tells a branch from a tag and from a pull request.
          BRANCH: ${{ github.ref }}
          MAIN_BRANCH: ${{ github.event.repository.default_branch }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          JOB: ${{ github.server_url }}/${{ github.repository }}/actions/runs/${{ github.run_id }}
        run: |
          sudo apt-get update && sudo apt-get install -y libsdl2-dev libpng-dev
          tar xf "$RUNNER_TEMP/programs.tar" -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/tools/bin/framelab" run --engine "$RUNNER_TEMP/dist" \
            --targets test/framelab.toml --server "$SERVER" \
            --shard "$SHARD" --key "$KEY" --job-url "$JOB" \
            --repo . --commit "$COMMIT" --branch "$BRANCH" --main-branch "$MAIN_BRANCH"

  verdict:
    needs: [build, shard]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: ${{ needs.build.outputs.artifact }}
      - name: Ask the lab
        env:
          FRAMELAB_TOKEN: ${{ secrets.FRAMELAB_TOKEN }}
          KEY: ${{ needs.build.outputs.key }}
        run: |
          tar xf programs.tar
          tools/bin/framelab status --server "$SERVER" --key "$KEY" --close
