#!/usr/bin/env bash
# Installs a JDK and JUnit 4 and 5 from Debian, and puts real Java bugs into a folder:
#   FOLDER/NAME.classpath        the libraries of junit4, junit5 and jsoup
#   FOLDER/BUG/{buggy,fixed}     Debian's source with the fix undone, and as it is
# Needs Debian, and root if a package is missing. Run again, it does only what is missing.
set -euo pipefail

if [ $# -ne 1 ] || [[ $1 == -* ]]; then
    echo "usage: $0 FOLDER" >&2
    exit 2
fi
mkdir -p "$1"
folder=$(cd "$1" && pwd)
work=$(mktemp -d "$folder/work.XXXXXX")
trap 'rm -rf "$work"' EXIT

packages=(junit4 junit5 libhamcrest-java libjsr305-java dpkg-dev git)
command -v javac >/dev/null || packages+=(default-jdk-headless)
if ! dpkg --status "${packages[@]}" >/dev/null 2>&1; then
    apt-get update --quiet=2 || true
    DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300 install --quiet=2 --no-install-recommends \
        "${packages[@]}" >/dev/null
fi

classpath() {
    local name=$1 jars=()
    shift
    for jar; do
        [ ! -e "/usr/share/java/$jar.jar" ] || jars+=("/usr/share/java/$jar.jar")
    done
    (IFS=: && echo "${jars[*]}") >"$folder/$name.classpath"
}
junit5=(junit-jupiter-{api,engine,params} junit-platform-{commons,engine,launcher} opentest4j apiguardian-api
    univocity-parsers)
classpath junit4 junit4 hamcrest
classpath junit5 "${junit5[@]}"
classpath jsoup "${junit5[@]}" jsr305

# Source packages need `deb-src` lines. They go into a list of our own, so the system's stays as it is.
private_apt() {
    apt-get --quiet=2 -o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" -o APT::Sandbox::User="$(id -un)" "$@"
}
mirror() {
    # shellcheck disable=SC2016
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
        awk -v suite="$(. /etc/os-release && echo "$VERSION_CODENAME")" \
            '$2 == suite && $1 ~ /\/debian\/?$/ && !found++ { print $1 }'
}
# unpack SUITE PACKAGE=VERSION leaves the source in $work/source.
unpack() {
    local address
    address=$(mirror)
    if [ -z "$address" ]; then
        echo "error: apt's sources name no Debian mirror" >&2
        exit 3
    fi
    rm -rf "$work/download" "$work/source" "$work/bug"
    mkdir -p "$work/lists/partial" "$work/cache" "$work/download" "$work/bug"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $address $1 main" >"$work/sources.list"
    private_apt update
    (cd "$work/download" && private_apt source --download-only "$2" >/dev/null)
    dpkg-source --no-check -x "$work"/download/*.dsc "$work/source" >/dev/null
    rm -rf "$work/source/.pc" "$work/source/debian"
}
# put_back BUG MODULE FILE SCRIPT undoes the fix by running a Perl script on the whole of one file.
put_back() {
    cp -r "$work/source/$2" "$work/bug/fixed"
    cp -r "$work/source/$2" "$work/bug/buggy"
    perl -0777 -i -pe "$4" "$work/bug/buggy/$3"
    if cmp -s "$work/bug/buggy/$3" "$work/bug/fixed/$3"; then
        echo "error: the fix of $1 was not found in $3" >&2
        exit 3
    fi
    # It gets its name last, so a folder of that name is whole.
    mv "$work/bug" "$folder/$1"
}

if [ ! -d "$folder/google_gson-2134" ]; then
    unpack trixie libgoogle-gson-java=2.10.1-1
    put_back google_gson-2134 gson src/main/java/com/google/gson/internal/bind/util/ISO8601Utils.java \
        's/^ *calendar\.setLenient\(false\);\r?\n//m'
fi
if [ ! -d "$folder/jhy_jsoup-1763" ]; then
    unpack bookworm jsoup=1.15.3-1
    # shellcheck disable=SC2016
    put_back jhy_jsoup-1763 . src/main/java/org/jsoup/safety/Safelist.java \
        's/^( {8})for \([^\n]* : copy\.(\w+)\.entrySet\(\)\) \{.*?^\1\}/$1$2.putAll(copy.$2);/msg'
fi

echo "For the tests: export BUGSMITH_JAVA=$folder"
