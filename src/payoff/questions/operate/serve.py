import os
import sys
from typing import Annotated, Any, TypedDict, Unpack

from payoff.errors import InputError
from payoff.questions.question import command_line, question
from payoff.results.result import Result
from payoff.results.terminal import printable


class ServeOptions(TypedDict, total=False):
    host: Annotated[str, "ADDRESS", "The address to listen on, 127.0.0.1 by default. Beyond loopback it needs a token."]
    port: Annotated[int, "N", "The port, 8000 by default. 0 takes any that is free."]
    token: Annotated[str, "SECRET", "What callers must send. PAYOFF_TOKEN sets it too, unseen by other users."]


@question
def serve(model: Any, **options: Unpack[ServeOptions]) -> Result:
    """Answer over HTTP with a saved model, until stopped.

    POST /score takes a JSON list of rows and returns what score would add to each. The page at / tries one
    row by hand. Replace MODEL's file at any time: the new model takes over, unless it is broken.

    Example: payoff serve model.payoff --port 8000
    """
    from payoff.deploy.service.access import TOKEN_VARIABLE, check_exposure
    from payoff.results.report import ASSETS

    host, token = options.get("host", "127.0.0.1"), options.get("token", os.environ.get(TOKEN_VARIABLE) or None)
    check_exposure(host, token)
    try:
        from payoff.deploy.service import server
    except ModuleNotFoundError:
        raise InputError(
            'serve needs FastAPI and uvicorn. Run `pip install ".[serve]"` in a clone of Payoff.'
        ) from None
    from payoff.deploy.service.app import make_app
    from payoff.deploy.service.watching import WatchedModel

    watched = WatchedModel(model, _tell)
    style = ASSETS / "report.css"
    with server.listen(host, options.get("port", 8000)) as listener:
        address = server.address_of(listener)
        _tell(f"Serving at {address} until Ctrl+C. Open it to try one row, or POST rows to /score.")
        server.run_until_stopped(make_app(watched, token, style), listener)
    public = {name: value for name, value in options.items() if name != "token"}
    return Result(f"Stopped serving at {address}.", provenance={"command": command_line("serve", (model,), public)})


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)
