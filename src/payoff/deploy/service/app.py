"""The routes."""

import re
from collections.abc import Awaitable, Callable
from pathlib import Path

import msgspec
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from starlette.requests import ClientDisconnect

from payoff.deploy.service.access import holds_token, names_this_machine
from payoff.deploy.service.page import render_page
from payoff.deploy.service.rows import MAX_BYTES, Refusal, parse_rows
from payoff.deploy.service.schema import openapi
from payoff.deploy.service.watching import WatchedModel
from payoff.errors import InputError

_Route = Callable[[Request], Awaitable[Response]]


def make_app(model: WatchedModel, token: str | None, style: Path) -> FastAPI:
    # FastAPI's own pages load scripts from the internet, and its schema could not follow a replaced model.
    app = FastAPI(openapi_url=None)

    def guarded(route: _Route) -> _Route:
        async def answer(request: Request) -> Response:
            try:
                _admit(request, token)
                return await route(request)
            except InputError as error:
                return _refused(error if isinstance(error, Refusal) else Refusal(str(error), "body"))

        return answer

    async def score(request: Request) -> Response:
        reasons, body = request.query_params.get("reasons", "0"), await _body(request)
        if not re.fullmatch("[0-9]{1,5}", reasons):
            raise Refusal("reasons is how many to give for each row, a whole number such as 3.", "query", "reasons")
        return await run_in_threadpool(lambda: _json(model.current().answers(parse_rows(body), int(reasons))))

    async def schema(_: Request) -> Response:
        return await run_in_threadpool(lambda: _json(openapi(model.current(), needs_token=token is not None)))

    async def page(_: Request) -> Response:
        return HTMLResponse(await run_in_threadpool(lambda: render_page(model.current(), style)))

    def health(_: Request) -> Response:
        model.current()
        return _json({"status": "ok", "models_loaded": model.loads, "stale": model.is_stale})

    app.add_route("/score", guarded(score), ["POST"])
    app.add_route("/openapi.json", guarded(schema), ["GET"])
    app.add_route("/", guarded(page), ["GET"])
    app.add_route("/docs", guarded(page), ["GET"])
    app.add_route("/health", health, ["GET"])
    return app


def _admit(request: Request, token: str | None) -> None:
    if token is None and not names_this_machine(request.headers.get("host", "localhost")):
        message = "With no token, only localhost and its addresses are answered. Start the service with a token."
        raise Refusal(message, "header", "host", status=403)
    if token is not None and not holds_token(request.headers.get("authorization", ""), token):
        raise Refusal("Send the header Authorization: Bearer TOKEN.", "header", "authorization", status=401)


async def _body(request: Request) -> bytes:
    body, declared = bytearray(), int(request.headers.get("content-length", 0))
    try:
        async for chunk in request.stream():
            body += chunk
            if max(len(body), declared) > MAX_BYTES:
                message = f"The limit is {MAX_BYTES // 2**20} MB a request. Send fewer rows at a time."
                raise Refusal(message, "body", status=413)
    except ClientDisconnect:
        raise Refusal("The body was cut short. Send it again.", "body", status=400) from None
    return bytes(body)


def _json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def _refused(refusal: Refusal) -> Response:
    response = _json({"detail": [{"loc": refusal.place, "msg": str(refusal), "type": "value_error"}]}, refusal.status)
    if refusal.status == 401:
        response.headers["WWW-Authenticate"] = 'Basic realm="Payoff: the token is the password", Bearer'
    return response
