# Each hook of a session's git. It notes the moves of refs, and then runs the user's own hook.
#
# session_hooks.py puts these before it: log, config (the file that names these hooks), and setting
# (the part of GIT_CONFIG_PARAMETERS that includes it). move_log.py reads the lines that it writes.

hook=${0##*/}
session=${GIT_TRACE2_PARENT_SID%%/*}
command=${GIT_TRACE2_PARENT_NAME##*/}

# The user's hook sees the user's settings, and what it moves is not the session's doing.
case $GIT_CONFIG_PARAMETERS in *"$setting"*)
    GIT_CONFIG_PARAMETERS=${GIT_CONFIG_PARAMETERS%%"$setting"*}${GIT_CONFIG_PARAMETERS#*"$setting"}
    GIT_CONFIG_PARAMETERS=${GIT_CONFIG_PARAMETERS# }
esac
place=${GIT_CONFIG_COUNT:-0}
while [ $((place -= 1)) -ge 0 ]; do
    if eval "[ \"\$GIT_CONFIG_VALUE_$place\" = \"\$config\" ]"; then
        export "GIT_CONFIG_VALUE_$place=/dev/null"
    fi
done
unset GIT_TRACE2_EVENT
theirs=$(git rev-parse --git-path "hooks/$hook")
[ "$theirs" != "$0" ] || theirs=  # an installer of hooks has taken this folder for the user's

is_watched() {
    case $command:$1 in
        *:refs/heads/"$HUNTAWAY_BRANCH" | pack-refs:*) false ;;
        *:refs/bisect/* | *:refs/rewritten/* | *:refs/worktree/*) false ;;
        *:refs/heads/* | *:refs/huntaway-* | push:*) true ;;
        fetch:* | *:refs/remotes/*) false ;;
        *:refs/*) true ;;
        *) false ;;
    esac
}

# git does not always give the old value. While the move is prepared, nobody else can change that.
note() {
    if [ "$1" = committed ]; then
        # A deletion may take two transactions, of which the first leaves the ref where it is.
        case $2 in *[!0]*) ;; *) git show-ref --quiet --verify "$3" && return ;; esac
        echo "moved $session $3 $2 ${command:-git}"
    elif [ "$1" = prepared ]; then
        echo "was $session $3 $(git rev-parse --quiet --verify "$3" || echo 0)" \
            $([ "$3" != refs/stash ] || git rev-list --walk-reflogs refs/stash -- 2>/dev/null)
    fi
}

if [ "$hook" = reference-transaction ]; then
    updates=$(cat)
    printf '%s\n' "$updates" | while read -r _ new ref; do
        if [ "$session" ] && is_watched "$ref"; then
            note "$1" "$new" "$ref" 2>/dev/null >>"$log"
        fi
    done
    [ -x "$theirs" ] || exit 0
    printf '%s\n' "$updates" | "$theirs" "$@"
elif [ -x "$theirs" ]; then
    exec "$theirs" "$@"
fi
