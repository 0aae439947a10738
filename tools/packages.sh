# shellcheck shell=bash disable=SC2034
# What the scripts share: installing Debian or Ubuntu packages, and building. Source it from the root.

BUILD_PACKAGES=(g++ cmake ninja-build libarchive-dev libcli11-dev libeigen3-dev libfmt-dev
  libutf8proc-dev libxxhash-dev libzstd-dev nlohmann-json3-dev zlib1g-dev)
TEST_PACKAGES=(libbenchmark-dev libboost-context-dev libgmock-dev libgtest-dev)

# Installs those of the packages that are missing, and says which.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so install what matches these Debian packages: $*" >&2
    return
  fi
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

has_package() { apt-cache show "$1" 2>/dev/null | grep '^Package:' >/dev/null; }

# The distribution's PyTorch is a CPU build. PyPI's would bring gigabytes of CUDA libraries.
install_python_packages() {
  install_packages "${BUILD_PACKAGES[@]}" python3-dev python3-venv python3-numpy binutils jq lz4
  if has_package python3-torch; then install_packages python3-torch; fi
}

# For the test of the HTML pages. Ubuntu has Chromium only as a snap, so there that test skips.
install_browser() {
  if grep -qsx ID=debian /etc/os-release || has_package chromium-headless-shell; then
    install_packages chromium-headless-shell fonts-dejavu-core
  fi
}

# configure PRESET [CMAKE_OPTION...]
# It forgets the quickstart's choice of GPUs, so that every other script builds for all.
configure() {
  local generator=()
  if [[ $1 =~ release|tests|python && -e build/CMakeCache.txt ]]; then # a folder keeps its generator
    generator=(-G "$(sed -n 's/^CMAKE_GENERATOR:INTERNAL=//p' build/CMakeCache.txt)")
  fi
  cmake --preset "$1" "${generator[@]}" -UDIVGROUP_GPUS "${@:2}" >&2
}

# compile FOLDER [TARGET...]
compile() {
  local targets=("${@:2}")
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]:-all}" >&2
}
