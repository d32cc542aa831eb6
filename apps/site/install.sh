#!/bin/sh
# Installs probant for one user, or updates it. It needs no root, and edits no shell profile.
#
#   PROBANT_SOURCE       a git URL, a folder or a wheel
#   PROBANT_REF          a branch, tag or commit of that repository
#   PROBANT_INSTALL_DIR  where the commands go; ~/.local/bin unless set
#
# The outer braces make a shell read to the end before it runs anything, so half a download does nothing.
{
set -eu

default_source='' # The site's build fills this in.
commands='probant probant-mcp'

say() { printf '%s\n' "$@"; }

die() {
  printf 'probant was not installed: %s\n' "$*" >&2
  exit 1
}

quoted() {
  case $1 in
    *[!A-Za-z0-9_./-]*) printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")" ;;
    *) printf %s "$1" ;;
  esac
}

absolute() {
  case $1 in
    /*) say "$1" ;;
    *) say "$PWD/$1" ;;
  esac
}

# --- What to install. Never the bare name: probant is not on PyPI, where anyone could take it.

own_clone() {
  case $0 in
    *install.sh) clone=$(absolute "$(dirname "$0")")/../.. ;;
    *) return 1 ;;
  esac
  grep -qsx 'name = "probant"' "$clone/pyproject.toml" && (cd -P "$clone" && pwd)
}

# Sets $from, and $kind to git, folder or wheel.
choose_source() {
  from=${PROBANT_SOURCE:-$default_source}
  ref=${PROBANT_REF:-}
  [ -n "$from" ] || from=$(own_clone) ||
    die "this copy of the installer names no source. Set PROBANT_SOURCE to probant's git URL, a clone or a wheel."
  case $from in
    *://*.whl) kind=wheel ;;
    *://*) kind=git from=${from#git+} ;;
    /* | .*) choose_local ;;
    *@*:/*) kind=git from=ssh://${from%%:*}${from#*:} ;;
    *@*:*) kind=git from=ssh://${from%%:*}/${from#*:} ;;
    *) choose_local ;;
  esac
  [ "$kind" != wheel ] || [ -z "$ref" ] || die "a wheel has no branches or commits. Unset PROBANT_REF."
  [ "$kind" != git ] || git --version >/dev/null 2>&1 || die "git is needed to fetch it. Install git, and run this again."
}

choose_local() {
  from=$(absolute "$from")
  if [ -f "$from" ] && [ "${from##*.}" = whl ]; then
    kind=wheel
  elif [ -f "$from/pyproject.toml" ] && [ -z "$ref" ]; then
    kind=folder
  elif [ -e "$from/.git" ] || [ -f "$from/HEAD" ]; then
    kind=git
  elif [ -f "$from/pyproject.toml" ]; then
    die "$from is not a git repository, so it has no $ref. Unset PROBANT_REF."
  else
    die "$from is neither a wheel nor a copy of probant. Set PROBANT_SOURCE to one, or to a git URL."
  fi
}

requirement() {
  case $from in
    /*) url=$("$fresh/bin/python" -I -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).resolve().as_uri())' "$from") ;;
    *) url=$from ;;
  esac
  # The pip that comes with Python 3.11 refuses a name before git+file://.
  if [ "$kind" = git ]; then say "git+$url${ref:+@$ref}"; else say "probant @ $url"; fi
}

# --- A new environment, made beside the one in use

install_with_uv() {
  uv venv --quiet --no-project --python '>=3.11' "$fresh" ||
    die "uv found no Python 3.11 or newer, and could not fetch one. Install one, and run this again."
  uv pip install --quiet --python "$fresh/bin/python" --compile-bytecode --reinstall-package probant "$(requirement)" ||
    die "uv's reason is above."
}

install_with_pip() {
  make_venv
  "$fresh/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-user --compile "$(requirement)" ||
    die "pip's reason is above."
}

make_venv() {
  new_enough=
  for python in python3 python3.13 python3.12 python3.11 python3.14 python; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' >/dev/null 2>&1 || continue
    new_enough=$python
    if trouble=$("$python" -I -m venv --clear "$fresh" 2>&1); then return; fi
  done
  or_uv='or uv (https://docs.astral.sh/uv/), and run this again.'
  if [ -n "$new_enough" ]; then
    say "$trouble" >&2
    die "$new_enough cannot make a virtual environment. Install its venv module (python3-venv on Debian) $or_uv"
  fi
  found=$(python3 --version 2>/dev/null) || found='no python3'
  die "it needs Python 3.11 or newer, and the PATH has $found. Install a newer Python $or_uv"
}

discard_fresh() {
  [ "$(readlink "$store/current")" != "${fresh##*/}" ] || return 0
  rm -rf "$fresh"
  [ ! -e "$store/current" ] || say "The copy that you had is unchanged." >&2
}

# --- Putting it to use

check_room() {
  for name in $commands; do
    if [ -e "$bin/$name" ] && [ "$(readlink "$bin/$name")" != "$store/current/bin/$name" ]; then
      die "$bin/$name was not put there by this installer. Remove it (if it is uv's: uv tool uninstall probant), or set PROBANT_INSTALL_DIR to another folder."
    fi
  done
  { mkdir -p "$bin" && [ -w "$bin" ]; } || die "$bin cannot be written. Set PROBANT_INSTALL_DIR to a folder of your own."
  { mkdir -p "$store" && [ -w "$store" ]; } || die "$store cannot be written. Set XDG_DATA_HOME to a folder of your own."
}

# The last copy stays until the next update, since an MCP server may still be running from it.
switch_to_fresh() {
  oldest=$(readlink previous) || oldest=
  last=$(readlink current) || last=
  ln -sfn "${fresh##*/}" current
  for name in $commands; do ln -sfn "$store/current/bin/$name" "$bin/$name"; done
  [ -z "$last" ] || ln -sfn "$last" previous
  case $oldest in
    "$last") ;;
    env.*) rm -rf "$oldest" ;;
  esac
}

explain_path() {
  hash -r
  first=$(command -v probant) || first=
  [ -z "$first" ] || [ "$(readlink "$first")" != "$store/current/bin/probant" ] || return 0
  line="export PATH=$(quoted "$bin"):\"\$PATH\""
  case ${SHELL:-} in
    */zsh) profile=.zshrc ;;
    */bash) if [ "$(uname)" = Darwin ]; then profile=.bash_profile; else profile=.bashrc; fi ;;
    */fish) profile=.config/fish/config.fish line="fish_add_path --move $(quoted "$bin")" ;;
    *) profile=.profile ;;
  esac
  if [ -n "$first" ]; then say "" "Another probant, $first, is ahead of it on your PATH."; else say "" "That folder is not on your PATH."; fi
  say "Run this line, and add it to ~/$profile:" "  $line"
}

main() {
  [ $# -eq 0 ] || die "the installer takes no arguments. Set PROBANT_SOURCE, PROBANT_REF or PROBANT_INSTALL_DIR instead."
  case $(uname) in
    MINGW* | MSYS* | CYGWIN*) die "on Windows, run: uv tool install git+${default_source:-URL}" ;;
  esac
  bin=$(absolute "${PROBANT_INSTALL_DIR:-$HOME/.local/bin}")
  store=$(absolute "${XDG_DATA_HOME:-$HOME/.local/share}")/probant-install
  choose_source
  check_room
  cd "$store" # Away from any project, whose settings would choose the Python and the index.

  fresh=$(mktemp -d "$store/env.XXXXXX")
  trap discard_fresh EXIT
  trap 'exit 1' HUP INT TERM
  chmod "$(umask -S)" "$fresh"
  if uv --version >/dev/null 2>&1; then tool=uv; else tool=pip; fi
  say "Installing probant from $(say "$from" | sed 's|^\(https*://\)[^/]*@|\1|')${ref:+ at $ref}, with $tool"
  "install_with_$tool"
  # The version alone would not load core or its compiled dependencies.
  { "$fresh/bin/probant" check --schema >/dev/null && [ -x "$fresh/bin/probant-mcp" ]; } || die "the new copy does not start."
  version=$("$fresh/bin/probant" --version)
  switch_to_fresh

  say "Installed $version. The commands probant and probant-mcp are in $bin."
  explain_path
  say "" "Next, in your app's folder:  probant init && probant run" \
    "To update:                   run this installer again" \
    "To uninstall:                rm -rf $(quoted "$bin/probant") $(quoted "$bin/probant-mcp") $(quoted "$store")"
}

main "$@" </dev/null
}
