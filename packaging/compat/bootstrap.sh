#!/bin/bash
# A compatibility wrapper for EKS's bootstrap.sh: hands the call to nodeboot, and returns when
# kubelet has started.
#
# User data edits this file with sed. So it keeps, letter for letter, the lines that those edits look
# for: errexit, the assignment from $2, and the two defaults. With allexport, a variable that an edit
# sets here counts as it did in the original. nodeboot warns of what an option has replaced.
set -o allexport
set -o pipefail
set -o nounset
set -o errexit

arguments=()
while (($#)); do
    case $1 in
    --kubelet-extra-args)
        export replaced_kubelet_extra_args=${KUBELET_EXTRA_ARGS-}
        KUBELET_EXTRA_ARGS=$2
        shift
        ;;
    --use-max-pods)
        export replaced_use_max_pods=${USE_MAX_PODS-}
        USE_MAX_PODS="$2"
        shift
        ;;
    *) arguments+=("$1") ;;
    esac
    shift
done

KUBELET_EXTRA_ARGS="${KUBELET_EXTRA_ARGS:-}"
USE_MAX_PODS="${USE_MAX_PODS:-true}"

exec nodeboot internal bootstrap "${arguments[@]}"
