# Sourced. Adds to PATH the programs from conda-forge that CI needs, and fetches them the first time.

ci_tools() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/whither-ci-tools
    if [ ! -e "$prefix/.complete" ]; then
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge actionlint powershell
        touch "$prefix/.complete"
    fi
    PATH=$PATH:$prefix/bin
}
ci_tools
