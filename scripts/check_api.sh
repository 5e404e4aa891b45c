#!/usr/bin/env bash
# Checks that a program written against a release still compiles against today's libraries.
#
# For each release, it compiles that release's own command and tests against them. It then looks in
# today's documentation for every public item, field, variant, method and trait of that release,
# since the command uses only some. Signatures must be the same, and so must each struct or enum that
# a caller could write out whole. It needs the project's git history.
set -euo pipefail
export LC_ALL=C

releases=(046e13e)

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The dependencies are checked once, in the usual build folder. Only results go to $work.
export CARGO_BUILD_BUILD_DIR=${CARGO_BUILD_BUILD_DIR:-${CARGO_TARGET_DIR:-$root/target}}

# Unpacks release $1 into the folder $2.
unpack() {
    mkdir "$2"
    git -C "$root" archive "$1" | tar -x -C "$2"
    # Cargo knows a crate by its path in the workspace, and must not take these for today's.
    mv "$2/crates" "$2/crates-$1"
    sed -i "s|\"crates/|\"crates-$1/|" "$2/Cargo.toml"
    cp "$root/Cargo.lock" "$2"
}

# Prints a line for each public thing in the libraries of the workspace $1.
public_items() {
    local out page html
    out=$(mktemp -d -p "$work")
    cargo doc --quiet --manifest-path "$1/Cargo.toml" --target-dir "$out" \
        --workspace --exclude bugsmith --no-deps
    cd "$out/doc"
    # A page that only redirects stands for a private path.
    grep -rL --include='*.html' 'http-equiv="refresh"' bugsmith_* | while read -r page; do
        echo "$page"
        # Blanket implementations come from other crates, and are no promise of ours.
        html=$(tr -d '\n' <"$page" | sed 's/id="blanket-implementations".*//')
        { anchors <<<"$html"; declarations <<<"$html"; } | sed "s|^|$page |"
    done | sort -u
}

anchors() {
    local members='(method|tymethod|structfield|variant|associatedconstant)\.[^"]+'
    grep -oE " id=\"$members\"" | cut -d'"' -f2 || true
}

# The item's own declaration, unless it may grow, and the headers of its fields, methods and traits.
declarations() {
    local own='<pre class="rust item-decl">.*?</pre>'
    local headers='<h[34] class="code-header">.*?</h[34]>|<span id="structfield.*?</span>'
    grep -oP "$own|$headers" | as_callers_see_it |
        grep -vE 'non_exhaustive|privatefields|^pubtrait' || true
}

# Takes out what no caller depends on.
as_callers_see_it() {
    sed -E "
        s/<[^>]*>//g                    # HTML
        s/\b(mut )?[a-z_0-9]+: //g      # the names of parameters
        s/&lt;'[a-z]+&gt;|'[a-z] //g    # the names of lifetimes
        s/\bFileError\b/Error/g         # the alias under which some files import this type
        s/ //g; s/,\)/)/g               # where lines are broken
    "
}

(RUSTDOCFLAGS='-D warnings' public_items "$root") >"$work/today"

for release in "${releases[@]}"; do
    old=$work/$release
    unpack "$release" "$old"
    (public_items "$old") >"$old.items"
    test -s "$old.items"
    missing=$(comm -23 "$old.items" "$work/today")
    if [[ -n $missing ]]; then
        printf 'These were public at %s, and are gone or changed:\n%s\n' "$release" "$missing" >&2
        exit 1
    fi

    # Now only the command is the release's, and each library that it names is today's.
    sed -i -e "s|crates-$release/\*|crates-$release/cli|" \
        -e "s|path = \"crates-$release/|path = \"$root/crates/|" \
        -e '/^\[workspace.lints.rust\]/a deprecated = "allow"' "$old/Cargo.toml"
    cp "$root/Cargo.lock" "$old"
    cargo check --quiet --manifest-path "$old/Cargo.toml" --target-dir "$old/target" --all-targets
    echo "$release: its command compiles, and its $(wc -l <"$old.items") names and signatures stand"
done
