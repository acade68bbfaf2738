# Sourced. Installs the pinned hosts, and the Node and Python that they need, under $WHITHER_HOSTS.

export WHITHER_HOSTS=${WHITHER_HOSTS:-${XDG_CACHE_HOME:-$HOME/.cache}/whither-test-hosts}

have() { command -v "$1" >/dev/null; }

fail() {
    echo "$0: $*" >&2
    exit 1
}

# once NAME INSTALLER PACKAGE...: fills $WHITHER_HOSTS/NAME, unless it already holds those packages.
once() {
    local dir=$WHITHER_HOSTS/$1 installer=$2
    shift 2
    [ "$(cat "$dir/.installed" 2>/dev/null)" = "$*" ] && return
    echo "Installing $* in $dir" >&2
    rm -rf "$dir"
    mkdir -p "$WHITHER_HOSTS"
    "$installer" "$dir" "$@"
    echo "$*" >"$dir/.installed"
}

with_npm() {
    have npm || fail "npm is needed to fetch Node 22 and the hosts"
    npm install --prefix "$1" --no-audit --no-fund --loglevel error "${@:2}"
}

# These need none of their install scripts.
with_npm_alone() { with_npm "$@" --ignore-scripts; }

with_python() {
    if python3.12 -c 'import ensurepip' 2>/dev/null; then
        python3.12 -m venv "$1"
    elif have micromamba; then
        micromamba create --quiet --yes --prefix "$1" --channel conda-forge python=3.12 pip
    elif have uv; then
        uv venv --quiet --seed --python 3.12 "$1"
    else
        fail "OpenHands needs Python 3.12: install python3.12 with venv, or micromamba or uv to fetch it"
    fi
    # pip alone takes minutes to resolve the SDK's dependencies.
    "$1/bin/python" -m pip install --quiet --root-user-action ignore uv
    "$1/bin/python" -m uv pip install --quiet --native-tls --compile-bytecode --python "$1/bin/python" "${@:2}"
}

install_hosts() {
    once node with_npm node@22.24.0 @earendil-works/pi-coding-agent@1.11.0 @openai/codex@0.177.3 \
        @anthropic-ai/claude-code@2.1.358
    once more with_npm_alone opencode-linux-x64@1.19.6 @opencode/cli-linux-x64@2.2.5 @github/copilot-linux-x64@1.0.102 \
        @google/gemini-cli@0.72.0 @qwen-code/qwen-code@0.24.4
    once agent-sdk with_npm_alone @anthropic-ai/claude-agent-sdk@0.3.358
    once npm with_npm_alone npm@12.2.3 @yarnpkg/cli-dist@4.19.0
    once python with_python openhands-sdk==1.58.2 openhands-tools==1.58.2 pytest==8.4.2 pytest-xdist==3.8.0
}

# Over the packages of the pinned Python, by way of PYTHONPATH.
with_overlay() {
    local python=$WHITHER_HOSTS/python/bin/python
    "$python" -m uv pip install --quiet --native-tls --compile-bytecode --python "$python" --no-deps --target "$@"
}

# The oldest that whither supports, and some from before that, as a teammate may have.
install_old_hosts() {
    once oldest/node with_npm @earendil-works/pi-coding-agent@0.99.1 @openai/codex@0.145.0 @anthropic-ai/claude-code@2.1.110
    once oldest/more with_npm_alone opencode-linux-x64@1.14.34 @opencode/cli-linux-x64@2.1.2 \
        @github/copilot-linux-x64@1.0.89 @google/gemini-cli@0.72.0 @qwen-code/qwen-code@0.24.0
    once oldest/python with_overlay openhands-sdk==1.51.0 openhands-tools==1.51.0
    once too-old/node with_npm @earendil-works/pi-coding-agent@0.87.1 @openai/codex@0.120.0 @anthropic-ai/claude-code@2.0.0
    once too-old/more with_npm_alone opencode-linux-x64@1.3.2 @github/copilot-linux-x64@1.0.80 \
        @google/gemini-cli@0.61.0 @qwen-code/qwen-code@0.23.0
    once too-old/python with_overlay openhands-sdk==1.50.0 openhands-tools==1.50.0
}
