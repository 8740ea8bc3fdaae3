"""The GitHub stand-in's workflows: their files, and their runs across commits."""

import subprocess

from tests.standins.github_routes import Listing, route, workflow_runs


def workflows(site, commit, folder):
    """The GraphQL query. An expression that names nothing gives null, and no error."""

    def git(*arguments):
        try:
            return site.remote and site.remote.git(*arguments)
        except subprocess.CalledProcessError:
            return None

    def tree(name, with_text=False):
        if (listed := git("ls-tree", "--name-only", name)) is None:
            return None
        entries = [{"name": each} for each in listed.splitlines()]
        for entry in entries if with_text else ():
            text = git("cat-file", "blob", f"{name}/{entry['name']}")
            entry["object"] = {} if text is None else {"text": text}
        return {"entries": entries}

    message = git("show", "--no-patch", "--format=%B", commit)
    found = None if message is None else {"message": message, "tree": tree(commit)}
    return {"repository": {"commit": found, "folder": found and tree(folder, with_text=True)}}


@route("GET", "/actions/workflows/N/runs")
def runs_of_workflow(site, query, workflow):
    commits = {*site.workflow_runs, *site.other_runs}
    runs = [run for each in commits for run in workflow_runs(site, {"head_sha": each}).items]
    wanted = {"workflow_id": workflow, "event": query["event"], "head_branch": query["branch"]}
    found = [run for run in runs if wanted.items() <= run.items()]
    return Listing(sorted(found, key=lambda run: -run["id"]), "workflow_runs")
