"""What the GitHub stand-in holds, in the shapes of the REST API, and how a test seeds it."""

import itertools
import threading
from collections import defaultdict
from datetime import UTC, datetime, timedelta

USER = "owner"  # whom the token belongs to
WORKFLOW = ".github/workflows/ci.yml"
REVIEWS = "required_pull_request_reviews"


class Site:
    def __init__(self, repository, remote):
        self.repository, self.remote = repository, remote
        self.lock = threading.RLock()
        self.milestones, self.issues, self.pulls = {}, {}, {}  # by number
        self.comments = defaultdict(list)  # by the number of an issue or pull request
        self.reviews, self.review_comments = defaultdict(list), defaultdict(list)
        self.conflicting = set()  # pull requests
        self.blockers = defaultdict(list)  # native dependencies: numbers, or whole foreign issues
        self.sub_issues = defaultdict(list)  # likewise
        self.foreign_issues = {}  # by repository and number
        self.has_dependencies = True
        self.api_version = "2022-11-28"  # of REST, for a gh that asks for none
        self.facts = {}  # of the repository, such as `archived`
        self.hides_checks = False  # as from a fine-grained token
        self.permissions = {USER: "admin"}  # anyone else may only read
        # "pass", "pending", "fail" or "none", or a function from a commit to one of them.
        self.default_checks = "pass"
        self.after_rerun = "pass"
        self.checks, self.statuses = {}, defaultdict(dict)  # by commit
        self.workflow_runs = {}  # by commit
        self.other_runs = defaultdict(list)  # by commit: of further workflows, with one job each
        self.past_runs = []  # of workflows, oldest first
        self.reruns = []  # commits
        self.merges = []  # numbers of pull requests
        self.merge_refusal = ""  # as from a protected branch
        self.methods = {"squash", "merge", "rebase"}  # that the repository allows
        self.rules = []  # of rulesets, for every branch
        self.classic = None  # the classic rule, as an admin reads it
        self.requires_deployments = False  # a part of that rule which REST does not show
        self.templates = []  # for pull requests, wherever they lie
        self.forks = {}  # a `Remote` by its owner
        self.queue = []  # numbers of pull requests
        self.sidebar_links = defaultdict(list)  # of a pull request: each repository and issue
        self.removals = defaultdict(list)  # from the merge queue
        self._ids = itertools.count(7001)

    def add_milestone(self, title, description="", state="open"):
        with self.lock:
            number = len(self.milestones) + 1
            self.milestones[number] = {
                "number": number,
                "title": title,
                "description": description or None,
                "state": state,
            }
            return number

    def add_issue(self, title, body="", milestone=None, labels=(), blocked_by=(), number=None):
        with self.lock:
            number = number or max(self.issues, default=0) + 1
            home = f"https://api.github.com/repos/{self.repository}"
            self.issues[number] = {
                "id": next(self._ids),
                "number": number,
                "url": f"{home}/issues/{number}",
                "repository_url": home,
                "title": title,
                "body": body or None,
                "milestone": milestone,
                "labels": [{"name": label} for label in labels],
                "state": "open",
                "state_reason": None,
                "updated_at": "2026-01-01T00:00:00Z",
                **self.authorship(USER),
            }
            self.blockers[number] = list(blocked_by)
            return number

    def add_foreign_issue(self, repository, number):
        home = f"https://api.github.com/repos/{repository}"
        found = self.issues.pop(self.add_issue("Elsewhere"))
        found.update(number=number, url=f"{home}/issues/{number}", repository_url=home)
        self.foreign_issues[repository.lower(), number] = found | self.authorship(USER)
        return self.foreign_issues[repository.lower(), number]

    def authorship(self, login):
        """Whoever is listed in `permissions` is a collaborator, even with only read access."""
        known = "COLLABORATOR" if login in self.permissions else "NONE"
        user = {"login": login, "type": "Bot" if login.endswith("[bot]") else "User"}
        return {"user": user, "author_association": "OWNER" if login == USER else known}

    def close_issue(self, number, reason="completed"):
        with self.lock:
            self.issues[number].update(state="closed", state_reason=reason)

    def add_comment(self, number, body, author=USER):
        return self._remark(self.comments[number], author, body=body)

    def add_pull(self, branch, base, title, body="", owner=None):
        with self.lock:
            number, owner = self.add_issue(title, body), owner or self.repository.partition("/")[0]
            self.issues[number]["pull_request"] = {"merged_at": None}
            self.pulls[number] = {
                "number": number,
                "html_url": f"https://github.com/{self.repository}/pull/{number}",
                "title": title,
                "body": body,
                "state": "open",
                "merged_at": None,
                "merge_commit_sha": "7e57" * 10,  # GitHub's trial merge, until the real one
                "head": {"label": f"{owner}:{branch}", "ref": branch, "sha": "0" * 40},
                "base": {"ref": base},
            }
            return self.pull(number)["number"]

    def pull(self, number):
        """While it is open, its head follows its branch."""
        with self.lock:
            pull = self.pulls[number]
            if self.remote and pull["state"] == "open":
                head = pull["head"]
                head["sha"] = self.head_at(head["label"]) or head["sha"]
            pull["mergeable_state"] = "blocked" if self.lacks_reviews(number) else "clean"
            if number in self.conflicting:
                pull["mergeable_state"] = "dirty"
            return pull

    def head_at(self, label):
        """The commit of OWNER:BRANCH. A repository shares its objects with its forks."""
        owner, _, branch = label.partition(":")
        if owner == self.repository.partition("/")[0]:
            return self.remote.tip(branch)
        tip = owner in self.forks and self.forks[owner].tip(branch)
        if tip:
            self.remote.git("fetch", "--quiet", str(self.forks[owner].path), branch)
        return tip

    @property
    def may_write(self):
        return self.permissions[USER] in ("admin", "write")

    def add_rule(self, kind, **parameters):
        self.rules.append({"type": kind} | ({"parameters": parameters} if parameters else {}))

    def rule(self, kind):
        return next((r.get("parameters", {}) for r in self.rules if r["type"] == kind), None)

    def lacks_reviews(self, number):
        demands = (self.rule("pull_request"), (self.classic or {}).get(REVIEWS))
        needed = max((each or {}).get("required_approving_review_count", 0) for each in demands)
        return sum(each["state"] == "APPROVED" for each in self.reviews[number]) < needed

    def leave_queue(self, number, reason, trial_merge=None):
        """With the reason "merged", the queue merges it."""
        with self.lock:
            self.queue.remove(number)
            before = trial_merge and {"oid": trial_merge}
            removal = {"id": f"RFMQE_{next(self._ids)}", "reason": reason, "beforeCommit": before}
            self.removals[number].append(removal)
            if reason == "merged":
                self.merge_pull(number, self.rule("merge_queue")["merge_method"].lower())

    def close_pull(self, number):
        with self.lock:
            self.pull(number)["state"] = "closed"
            self.close_issue(number, None)

    def merge_pull(self, number, method="squash", title=None):
        with self.lock:
            pull = self.pull(number)
            message = title or f"{pull['title']} (#{number})"
            commit = self.remote.merge(pull["head"]["sha"], pull["base"]["ref"], method, message)
            self.close_pull(number)
            merged = {"merged_at": "2026-01-01T00:00:00Z"}
            pull.update(merged, merge_commit_sha=commit)
            self.issues[number]["pull_request"] = merged
            self.merges.append(number)
            return commit

    def add_review(self, number, body="", state="CHANGES_REQUESTED", author=USER):
        return self._remark(self.reviews[number], author, body=body, state=state)

    def add_review_comment(self, number, body, path, line, author=USER, review=None):
        place = {"path": path, "line": line, "pull_request_review_id": review}
        return self._remark(self.review_comments[number], author, body=body, **place)

    def set_checks(self, commit, checks):
        """One word, as for `default_checks`, or jobs: {name: a word or a GitHub conclusion}."""
        self.checks[commit] = checks

    def start_run(self, commit):
        """In a `concurrency` group with `cancel-in-progress`, as a push or a rerun does."""
        with self.lock:
            for other in self.workflow_runs:
                jobs = self.jobs(other)
                self.set_checks(other, {name: end or "cancelled" for name, end in jobs.items()})
            self.workflow_run(commit)
            self.set_checks(commit, "pending")

    def set_status(self, commit, context, state):
        self.statuses[commit][context] = {"context": context, "state": state}

    def jobs(self, commit):
        checks = self.checks.get(commit, self.default_checks)
        checks = checks(commit) if callable(checks) else checks
        jobs = checks if isinstance(checks, dict) else {} if checks == "none" else {"tests": checks}
        words = {"pass": "success", "fail": "failure", "pending": None}
        return {name: words.get(word, word) for name, word in jobs.items()}

    def add_other_run(self, commit, conclusion, **fields):
        number = next(self._ids)
        ids = {"id": number, "workflow_id": number, "check_suite_id": number}
        ended = {"name": "Other", "status": "completed", "conclusion": conclusion}
        self.other_runs[commit].append(ids | ended | {"head_sha": commit} | fields)

    def add_past_run(self, commit, minutes, **fields):
        created = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=len(self.past_runs))
        times = {"created_at": created, "updated_at": created + timedelta(minutes=minutes)}
        run = {"head_sha": commit, "event": "push", "conclusion": "success", "run_attempt": 1}
        stamps = {key: f"{time:%Y-%m-%dT%H:%M:%SZ}" for key, time in times.items()}
        self.past_runs.append(run | stamps | fields)

    def workflow_run(self, commit):
        if commit not in self.workflow_runs:
            branch = self.remote.default_branch() if self.remote else "main"
            place = {"head_sha": commit, "head_branch": branch, "path": WORKFLOW}
            self.workflow_runs[commit] = {"id": next(self._ids), "run_attempt": 1} | place
        return self.workflow_runs[commit]

    def _remark(self, remarks, author, **fields):
        with self.lock:
            remarks.append({"id": next(self._ids), **self.authorship(author), **fields})
            return remarks[-1]["id"]
