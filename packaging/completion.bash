# shellcheck shell=bash
# Commands and options come from the program's own help, so they cannot fall behind it.
_nodeboot() {
    local words current=${COMP_WORDS[COMP_CWORD]}
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    elif [[ $current == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$current")
}
complete -o default -F _nodeboot nodeboot
