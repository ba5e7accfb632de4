# shellcheck shell=bash
# Commands and options come from the program's own help, so they cannot fall behind it.
_nodeboot() {
    local words current=${COMP_WORDS[COMP_CWORD]}
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --to) words='nodeadm bottlerocket al2' ;;
    --format) words='text json github sarif' ;;
    --merged-by) words='eks karpenter' ;;
    *)
        if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && ${COMP_WORDS[1]} == help ]]; then
            words=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
        elif [[ $current == -* ]]; then
            words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\).*/\1/p')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$current")
}
complete -o default -F _nodeboot nodeboot

_nodeboot_switch() {
    local words=('' 'on observe off' --root)
    mapfile -t COMPREPLY < <(compgen -W "${words[COMP_CWORD]:-}" -- "${COMP_WORDS[COMP_CWORD]}")
}
complete -o default -F _nodeboot_switch nodeboot-switch
