# Sourced. Puts the pinned tools for packaging on PATH, and fetches them the first time.

packaging_tools() {
    local tools=${XDG_CACHE_HOME:-$HOME/.cache}/whither-packaging
    local python=(maturin==1.17.0 ziglang==0.17.1 cargo-zigbuild==0.24.1) node=(typescript@7.1.2)
    if [ "$(cat "$tools/.pins" 2>/dev/null)" != "${python[*]} ${node[*]}" ]; then
        rm -rf "$tools"
        python3 -m venv "$tools"
        "$tools/bin/pip" install --quiet "${python[@]}"
        npm install --prefix "$tools" --no-audit --no-fund --loglevel error "${node[@]}"
        echo "${python[*]} ${node[*]}" >"$tools/.pins"
    fi
    PATH=$tools/bin:$tools/node_modules/.bin:$PATH
}
packaging_tools
