#!/bin/bash
# Installs a build, moves it, and uses it as docs/install.md says. Then the same for the unpacked Debian package.
#
#   check.sh BUILD_FOLDER
set -euo pipefail
build=$(realpath "$1")
source=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

expect() {
  grep -qF -- "$1" <<<"$2" || { printf 'expected "%s" in:\n%s\n' "$1" "$2"; exit 1; }
}

uses_examples() {
  local examples=$1/share/doc/tlc/examples
  expect "tlc " "$("$1/bin/tlc" --version)"
  "$1/bin/tlc" run "$examples/family.tl" >ran
  "$1/bin/tlc" build "$examples/family.tl" -o family
  ./family -F "$examples" | diff - ran
  expect "(" "$(<ran)"
}

# The last word is the one to complete.
offers() {
  COMP_WORDS=(tlc "$@") COMP_CWORD=$#
  _tlc tlc "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

block() {
  sed -n "/^\`\`\`.* $2\$/,/^\`\`\`\$/p" "$source/docs/$1" | sed '1d;$d' >"$2"
}

cmake --install "$build" --prefix first >/dev/null
prefix="$scratch/moved here"
mv first "$prefix"
uses_examples "$prefix"

expect '\-\-library' "$(<"$prefix/share/man/man1/tlc.1")"
source "$prefix/share/bash-completion/completions/tlc.bash"
[[ $(offers bu) == build && $(offers build --lib) == --library && $(offers run --precision '') == '32 64' ]]
[[ $(offers emit pl) == plan && $(offers run fam) == family && $(offers run -F mov) == 'moved here' ]]

block install.md CMakeLists.txt
block library.md scores.tl
block library.md main.c
cmake -S . -B project -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build project >/dev/null
expect "Ann 6.5" "$(project/shop)"

if command -v dpkg-shlibdeps >/dev/null; then
  cpack --config "$build/CPackConfig.cmake" -B package >/dev/null
  expect "libstdc++6" "$(dpkg-deb --field package/tlc_*.deb Depends)"
  dpkg -x package/tlc_*.deb unpacked
  uses_examples "$scratch/unpacked/usr"
  notices=unpacked/usr/share/doc/tlc/copyright
  expect "LLVM Exceptions" "$(<$notices)"
  if grep -B2 'had no notice' $notices; then exit 1; fi
else
  echo "The Debian package is not tested: dpkg-shlibdeps is missing"
fi
