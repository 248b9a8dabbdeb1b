# What web/build, web/serve and web/check share. It leaves the shell in web/.

# Cargo reads a relative path from the working folder, which is about to change.
if [[ ${CARGO_TARGET_DIR:-/} != /* ]]; then
    export CARGO_TARGET_DIR=$PWD/$CARGO_TARGET_DIR
fi
cd "$(dirname "${BASH_SOURCE[0]}")/.."
target_dir=${CARGO_TARGET_DIR:-$PWD/../target}
wasm=wasm32-unknown-unknown

fail() {
    echo "$1" >&2
    exit 2
}

# Installs the npm packages, unless they are newer than the lock file.
install_tools() {
    command -v npm >/dev/null || fail "this needs Node.js 20.19 or later, with npm"
    if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
        npm ci --ignore-scripts --no-audit --no-fund
    fi
}

require_wasm_target() {
    if [ ! -d "$(rustc --print target-libdir --target $wasm)" ]; then
        fail "Rust's WebAssembly target is missing; install it with: rustup target add $wasm"
    fi
}

# build_module PROFILE FOLDER NAME (--lib | --example NAME) [CARGO OPTION...]
# Writes NAME.js, NAME.d.ts and NAME_bg.wasm into the folder.
build_module() {
    local profile=$1 folder=$2 name=$3 built=cellide_web.wasm
    shift 3
    if [ "$1" = --example ]; then
        built=examples/$2.wasm
    fi
    require_wasm_target
    cargo build --locked --target $wasm --profile "$profile" "$@"
    cargo run --locked --profile web-quick --features bindgen --bin cellide-bindgen -- \
        "$target_dir/$wasm/$profile/$built" "$folder" "$name"
}
