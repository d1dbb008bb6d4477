# Bash completion for fragscope, fragscope-cli and fragscope-demo. The words come from each program's --help, so
# they cannot go out of date.
# shellcheck shell=bash

_fragscope() {
    local program=$1 current=$2 previous=$3 help words command=()
    [[ $program == *-cli && $COMP_CWORD -gt 1 ]] && command=("${COMP_WORDS[1]}")
    help=$("$program" "${command[@]}" --help 2>/dev/null)

    words=$(awk -v option="$previous" '$1 == option && match($0, /\{[^}]*\}/) {
        print substr($0, RSTART + 1, RLENGTH - 2) }' <<<"$help" | tr , ' ')
    if [[ -z $words && $current == -* ]]; then
        words=$(grep -oE -- '--[a-z][a-z-]+' <<<"$help" | sort -u)
    elif [[ -z $words && $COMP_CWORD -eq 1 ]]; then
        words=$(sed -n '/^\(Subcommands\|Shapes\):/,/^$/s/^  \([a-z-]*\).*/\1/p' <<<"$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
    if [[ -z $words ]]; then
        # A source. compgen -W would expand what is in a process's name, so only plain names get that far.
        words=$(cat /proc/[0-9]*/comm 2>/dev/null | grep -xE '[[:alnum:]_.+-]{1,14}' | sort -u)
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current"; compgen -f -- "$current")
    fi
}

complete -o filenames -F _fragscope fragscope fragscope-cli fragscope-demo fragscope-demo32
