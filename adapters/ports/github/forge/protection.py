"""A branch's protection: its rulesets, its classic rule and the repository's settings, as one."""

from collections.abc import Awaitable
from typing import Any, TypeVar
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from actors.ports.forge import METHODS, SIGNED_COMMITS, Method, Protection
from adapters.ports.github.shared.api import Api, convert
from adapters.ports.github.shared.errors import GitHubError
from adapters.ports.github.shared.gh import Gh, Repository
from adapters.ports.github.shared.graphql import Node, read_repository

T = TypeVar("T")

READ_SECONDS = 20
MAX_TEMPLATES, MAX_TEMPLATE = 5, 8000  # every one is put before the agent

_QUERY = """query Protection($owner: String!, $name: String!, $branch: String!, $ref: String!) {
  repository(owner: $owner, name: $name) {
    squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed viewerPermission
    pullRequestTemplates { body }
    mergeQueue(branch: $branch) { configuration { mergeMethod } }
    ref(qualifiedName: $ref) { refUpdateRule {
      requiredApprovingReviewCount requiredStatusCheckContexts
      requiresCodeOwnerReviews requiresLinearHistory requiresSignatures viewerCanPush
    } }
  }
}"""
# REST leaves this part of a classic rule out, and only an admin may ask for it.
_DEPLOYMENTS = """query Deployments($owner: String!, $name: String!, $ref: String!) {
  repository(owner: $owner, name: $name) {
    ref(qualifiedName: $ref) { branchProtectionRule { requiresDeployments } }
  }
}"""
# No fast-forward by commits with one parent can break these. Any other rule, known or not, takes
# a pull request: there GitHub says whether it is met, while it lets an admin's push by.
_HONOURED = frozenset(
    (
        *("creation", "deletion", "non_fast_forward", "required_linear_history"),
        *("tag_name_pattern", "copilot_code_review"),
        # Of a classic rule:
        *("allow_deletions", "allow_force_pushes", "allow_fork_syncing", "block_creations"),
        *("enforce_admins", "required_conversation_resolution"),
    )
)
_HAVE_A_FIELD = frozenset(
    ("pull_request", "required_pull_request_reviews", "merge_queue", "required_status_checks")
)
_IN_WORDS = {
    "required_signatures": SIGNED_COMMITS,
    "required_deployments": "a deployment",
    "workflows": "its required workflows",
    "code_scanning": "code scanning",
    "update": "the right to update it",
    "restrictions": "the right to push to it",
    "lock_branch": "to be unlocked",
}
_UNREADABLE = "what a rule says that this token may not read"


class _Summary(Node):
    """Of the classic rule, as those whom it binds may read it."""

    required_approving_review_count: int | None = None
    required_status_check_contexts: tuple[str, ...] | None = None
    requires_code_owner_reviews: bool = False
    requires_linear_history: bool = False
    requires_signatures: bool = False
    viewer_can_push: bool = True


class _Whole(Node):
    requires_deployments: bool = False


class _Ref(Node):
    ref_update_rule: _Summary | None = None
    branch_protection_rule: _Whole | None = None


class _WithRef(Node):
    ref: _Ref | None = None


class _Template(Node):
    body: str | None = None


class _QueueSettings(Node):
    merge_method: str | None = None


class _Queue(Node):
    configuration: _QueueSettings | None = None


class _Repository(Node):
    squash_merge_allowed: bool
    merge_commit_allowed: bool
    rebase_merge_allowed: bool
    merge_queue: _Queue | None = None
    ref: _Ref | None = None
    viewer_permission: str | None = None  # none for an app's token
    pull_request_templates: tuple[_Template, ...] | None = None


class _Check(msgspec.Struct):
    context: str


class _Parameters(msgspec.Struct):
    allowed_merge_methods: tuple[str, ...] = METHODS
    required_approving_review_count: int = 0
    required_status_checks: tuple[_Check, ...] = ()
    strict_required_status_checks_policy: bool = False


class _Rule(msgspec.Struct):
    type: str
    parameters: _Parameters = msgspec.field(default_factory=_Parameters)


class _Checks(msgspec.Struct):
    strict: bool = False
    contexts: tuple[str, ...] = ()


class _Switch(msgspec.Struct):
    enabled: bool = False


class _Classic(msgspec.Struct):
    required_pull_request_reviews: _Parameters | None = None
    required_status_checks: _Checks = msgspec.field(default_factory=_Checks)
    required_linear_history: _Switch = msgspec.field(default_factory=_Switch)


class _Branch(msgspec.Struct):
    protection: _Switch = msgspec.field(default_factory=_Switch)  # by a classic rule


async def protection_of(
    github: str, branch: str, gh: str = "gh", *, from_fork: bool = False
) -> Protection:
    """For a command's own use. Raises `SetupError`."""
    api = Api.apart(Gh(Repository.parse(github), gh), READ_SECONDS)
    return await read_protection(api, branch, from_fork=from_fork)


async def read_protection(api: Api, branch: str, *, from_fork: bool = False) -> Protection:
    """It needs no admin rights. What is hidden without them is taken to be strict."""
    name, ref = quote(branch, safe=""), f"refs/heads/{branch}"
    repository = await read_repository(api, _QUERY, _Repository, branch=branch, ref=ref)
    rules = await _if_shown(api.get_all(f"rules/branches/{name}", _Rule)) or []
    layers = [_of_repository(repository), *map(_of_rule, rules)]
    if classic := await _if_shown(api.get(f"branches/{name}/protection", dict[str, Any])):
        layers += [_of_classic(convert(classic, _Classic)), *map(_needing, _switched_on(classic))]
        if await _requires_deployments(api, ref):
            layers.append(_needing("required_deployments"))
    elif repository.ref and repository.ref.ref_update_rule:
        layers.append(_of_summary(repository.ref.ref_update_rule))
    elif (found := await api.find(f"branches/{name}", _Branch)) and found.protection.enabled:
        # An admin whose token may not read the rule: it does not bind them, so it has no summary.
        layers.append(Protection(True, strict=True, partly_hidden=True, other_rules=(_UNREADABLE,)))
    whole, read_only = _strictest(layers), repository.viewer_permission in ("READ", "TRIAGE")
    bodies = filter(None, (each.body for each in repository.pull_request_templates or ()))
    return replace(
        whole,
        pull_request=whole.pull_request or from_fork or read_only,
        from_fork=from_fork,
        read_only=read_only,
        templates=tuple(body[:MAX_TEMPLATE] for body in bodies)[:MAX_TEMPLATES],
    )


async def _requires_deployments(api: Api, ref: str) -> bool:
    found = (await read_repository(api, _DEPLOYMENTS, _WithRef, ref=ref)).ref
    rule = found.branch_protection_rule if found else None
    return bool(rule and rule.requires_deployments)


async def _if_shown(read: Awaitable[T]) -> T | None:
    """GitHub refuses where there is no such rule, no right to read it, or no plan that has it."""
    try:
        return await read
    except GitHubError as error:
        if error.status not in (403, 404):
            raise
        return None


def _of_repository(repository: _Repository) -> Protection:
    if queue := repository.merge_queue:
        own = (queue.configuration and queue.configuration.merge_method) or ""
        methods = tuple(each for each in METHODS if own.lower() in ("", each))
        return Protection(pull_request=True, methods=methods, queue=True)
    allowed: dict[Method, bool] = {
        "squash": repository.squash_merge_allowed,
        "merge": repository.merge_commit_allowed,
        "rebase": repository.rebase_merge_allowed,
    }
    return Protection(methods=tuple(each for each in METHODS if allowed[each]))


def _needing(kind: str) -> Protection:
    if kind in _HONOURED or kind in _HAVE_A_FIELD:
        return Protection(pull_request=kind in _HAVE_A_FIELD)
    return Protection(True, other_rules=(_IN_WORDS.get(kind, f"to meet the rule `{kind}`"),))


def _switched_on(classic: dict[str, Any]) -> list[str]:
    """A part is an object, which has either a switch or, while it applies, its settings."""
    return [
        kind
        for kind, part in classic.items()
        if isinstance(part, dict) and part.get("enabled", True) and kind not in _HAVE_A_FIELD
    ]


def _of_rule(rule: _Rule) -> Protection:
    given = rule.parameters
    return replace(
        _needing(rule.type),
        methods=tuple(each for each in METHODS if each in given.allowed_merge_methods),
        linear_history=rule.type == "required_linear_history",
        reviews=given.required_approving_review_count,
        checks=tuple(each.context for each in given.required_status_checks),
        strict=given.strict_required_status_checks_policy,
        queue=rule.type == "merge_queue",
    )


def _of_classic(rule: _Classic) -> Protection:
    reviews, checks = rule.required_pull_request_reviews, rule.required_status_checks
    return Protection(
        pull_request=bool(reviews or checks.contexts),
        linear_history=rule.required_linear_history.enabled,
        reviews=reviews.required_approving_review_count if reviews else 0,
        checks=checks.contexts,
        strict=checks.strict,
    )


def _of_summary(rule: _Summary) -> Protection:
    reviews = rule.required_approving_review_count or 0
    checks = rule.required_status_check_contexts or ()
    applies = {"required_signatures": rule.requires_signatures, "update": not rule.viewer_can_push}
    others = tuple(_IN_WORDS[kind] for kind in applies if applies[kind])
    return Protection(
        pull_request=bool(reviews or checks or rule.requires_code_owner_reviews or others),
        other_rules=others,
        linear_history=rule.requires_linear_history,
        reviews=reviews,
        checks=checks,
        strict=bool(checks),
        partly_hidden=True,
    )


def _strictest(layers: list[Protection]) -> Protection:
    whole = Protection(
        pull_request=any(each.pull_request for each in layers),
        methods=tuple(m for m in METHODS if all(m in each.methods for each in layers)),
        linear_history=any(each.linear_history for each in layers),
        reviews=max(each.reviews for each in layers),
        checks=tuple(sorted({check for each in layers for check in each.checks})),
        strict=any(each.strict for each in layers),
        queue=any(each.queue for each in layers),
        partly_hidden=any(each.partly_hidden for each in layers),
        other_rules=tuple(sorted({rule for each in layers for rule in each.other_rules})),
    )
    # GitHub cannot sign the commits that it rebases.
    barred = {"merge": whole.linear_history, "rebase": SIGNED_COMMITS in whole.other_rules}
    return replace(whole, methods=tuple(each for each in whole.methods if not barred.get(each)))
