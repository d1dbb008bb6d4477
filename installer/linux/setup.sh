# shellcheck shell=bash disable=SC2034 # ./dev reads the variables
# Sourced by ./dev. It gets the programs and libraries that a command needs: through apt, or else from conda-forge.

conda_prefix=$HOME/.cache/fragscope/conda
# What runs a command inside the conda environment, if that is in use.
inside=()
as_root=()
((EUID == 0)) || as_root=(sudo)

is_debian_12() {
    grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# Prints those of the packages that are not installed. A later release may have one only as an alias of another.
missing_of() {
    local known package
    known=$(dpkg-query --show --showformat='${db:Status-Status} ${Package} ${Package}:${Architecture} ${Provides} \n' \
        2>/dev/null | grep '^installed' | tr ',\n' '  ') || true
    for package in "$@"; do
        [[ $known == *" $package "* ]] || echo "$package"
    done
}

# One unreachable third-party source fails the update, and what follows may still succeed.
refresh_package_lists() {
    "${as_root[@]}" apt-get update -qq >&2 || true
}

may_install() {
    command -v apt-get >/dev/null && { ((EUID == 0)) || sudo --validate 2>/dev/null; }
}

need() {
    local missing
    mapfile -t missing < <(missing_of "$@")
    if ((${#missing[@]} == 0)); then
        return
    fi
    echo "Not installed yet: ${missing[*]}" >&2
    if ! may_install; then
        echo "This command needs apt and root to install them." >&2
        exit 1
    fi
    if [[ ${missing[*]} == *:i386* ]]; then
        echo "They also need: dpkg --add-architecture i386" >&2
        "${as_root[@]}" dpkg --add-architecture i386
    fi
    refresh_package_lists
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# Whether the packages are installed or can be, with a Qt that is new enough. That of Ubuntu 22.04 is not.
apt_will_do() {
    local missing qt
    missing=$(missing_of "$@" | xargs)
    if [[ -n $missing ]]; then
        command -v apt-get >/dev/null || return 1
        ((EUID == 0)) || echo "To install with sudo: $missing" >&2
        may_install || return 1
        refresh_package_lists
    fi
    qt=$(LC_ALL=C apt-cache policy qt6-base-dev | sed -n 's/ *Candidate: \([0-9]\)/\1/p')
    dpkg --compare-versions "$qt" ge 6.4
}

# Makes the environment of environment.yml, again whenever that file has changed, and sets `inside`.
use_conda() {
    local file=${BASH_SOURCE[0]%/*}/environment.yml create
    if command -v micromamba >/dev/null; then
        create=(micromamba create --override-channels --channel conda-forge)
        inside=(micromamba run --prefix "$conda_prefix")
    elif command -v conda >/dev/null; then
        create=(conda env create)
        inside=(conda run --no-capture-output --prefix "$conda_prefix")
    else
        echo "Put micromamba or conda on the PATH and run this again, or see docs/installing.md for other ways." >&2
        exit 1
    fi
    if ! cmp --silent "$file" "$conda_prefix/environment.yml"; then
        echo "Installing conda-forge's compiler and libraries into $conda_prefix." >&2
        rm -rf "$conda_prefix"
        # As if on the oldest system that the portable archive is for.
        CONDA_OVERRIDE_GLIBC=2.28 "${create[@]}" --yes --quiet --prefix "$conda_prefix" --file "$file" >&2
        cp "$file" "$conda_prefix"
    fi
}

# set_up PACKAGE...: gets them through apt or their like from conda-forge, and sets `preset` to the one that uses them.
set_up() {
    if apt_will_do "$@"; then
        need "$@"
        preset=release
    else
        use_conda
        preset=conda
    fi
}

need_micromamba() {
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba on the PATH." >&2
        exit 1
    fi
}
