# The `git` of set-up and verify commands. In the user's repository, `git config` and the questions
# that find the hooks get the decoy. All else is git as it is.
#
# decoy.py puts these before it: _git (the program), _real (the git folder) and _decoy.
# A plainer name might be one that the caller has exported.

_options=0 _is_value= _command=
for _word do
    case $_is_value$_word in
        -C | -c | --git-dir | --work-tree | --namespace | --config-env) _is_value=-: ;;
        -*) _is_value= ;;
        *) _command=$_word; break ;;
    esac
    _options=$((_options + 1))
done

case $_command:$* in
    config:* | rev-parse:*--git-common-dir* | rev-parse:*--git-path*hooks*) ;;
    *) exec "$_git" "$@" ;;
esac

# Asks `rev-parse` the question $1, with those of the other arguments that choose a repository.
ask() (
    _question=$1
    shift
    for _word do
        shift
        [ $((_options -= 1)) -lt 0 ] || set -- "$@" "$_word"
    done
    "$_git" "$@" rev-parse $_question 2>/dev/null
)

if [ "$(ask '--path-format=absolute --git-common-dir' "$@")" -ef "$_real" ]; then
    export GIT_COMMON_DIR="$_decoy"
    if [ "$_command" = rev-parse ]; then
        # Hooks inside the worktree are its own, and an agent's commits need them installed.
        case $(ask '--path-format=absolute --git-path hooks' "$@") in
            "$(ask --show-toplevel "$@")"/*) ;;
            *) set -- -c "core.hooksPath=$_decoy/hooks" "$@" ;;
        esac
    fi
fi
exec "$_git" "$@"
