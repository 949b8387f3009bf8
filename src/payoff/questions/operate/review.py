import shlex
from os import PathLike
from pathlib import Path
from typing import Annotated, Unpack

from payoff.errors import InputError
from payoff.options import Output, Place
from payoff.questions.question import question
from payoff.results.result import SUMMARY, Result


class ReviewOptions(Output, total=False):
    new: Annotated[bool, "", "Write a blank proposal to fill in: to PROPOSAL, or to proposal.txt."]
    result: Annotated[Place | Result, "RUN", "Check the claims against this run: its folder, or its result.json."]


@question
def review(proposal: Place | None = None, **options: Unpack[ReviewOptions]) -> Result:
    """Review a project before money is spent: a checklist with evidence.

    Names what PROPOSAL leaves out or gets inconsistent, suggests the commands that fit, and rates the team's
    maturity by its own answers. Start with `payoff review --new`, and fill in the file.

    Example: payoff review proposal.txt --result payoff-decide-customers
    """
    from payoff.methods.reviewing.evidence import read_run
    from payoff.methods.reviewing.proposal import read_proposal
    from payoff.questions.operate.review_presenting import present_review
    from payoff.tables.sources import read_bytes

    given = options.get("result")
    if not isinstance(proposal, str | PathLike | None) or not isinstance(given, str | PathLike | Result | None):
        raise InputError("a proposal is a text file, and --result a run's folder. Give their paths.")
    if options.get("new"):
        if given is not None:
            raise InputError("--new writes a blank proposal, which has no claims to check. Drop --result.")
        return _write_form(Path(proposal or "proposal.txt").expanduser())
    if proposal is None:
        raise InputError("name the proposal to review, or write a blank one with `payoff review --new`.")
    read = read_proposal(Path(proposal).expanduser())
    if given is None or isinstance(given, Result):
        return present_review(read, None if given is None else read_run("the result", given.to_dict()), [])
    path = Path(given).expanduser()
    path = path / SUMMARY if path.is_dir() else path
    return present_review(read, read_run(path.name, read_bytes(path)), [path])


def _write_form(path: Path) -> Result:
    from payoff.methods.reviewing.form import blank_form
    from payoff.tables.write import write_files

    if path.exists():
        raise InputError(f'"{path}" is already there. Name another file, as in `payoff review --new second.txt`.')
    write_files({path: lambda file: file.write(blank_form().encode())})
    command = shlex.quote(str(path))
    return Result(
        f"Wrote a blank proposal to {path}.", next_step=f"Next: fill it in, then run `payoff review {command}`."
    )
