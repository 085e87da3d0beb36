"""One port on localhost in front of the sessions.

trame shares its state among all the tabs of a process, so each visit to the printed address starts
a process, and is passed through to it under a path that cannot be guessed.
"""

import asyncio
import contextlib
import json
import secrets
import signal
import sys
import webbrowser
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aiohttp import ClientError, ClientSession, DummyCookieJar, web

MAX_SESSIONS = 16
MAX_MESSAGE = 8 << 20
HEADERS = {"X-Frame-Options": "DENY", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}


@dataclass
class Child:
    """A session's process."""

    secret: str
    process: asyncio.subprocess.Process
    address: str


class Gateway:
    """Starts sessions, and forwards their pages and sockets."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings, self.key = settings, secrets.token_urlsafe(24)
        self.children: dict[str, Child] = {}
        self.starting = 0
        self.client = ClientSession(cookie_jar=DummyCookieJar())
        self.first: asyncio.Task[Child] | None = asyncio.create_task(self._start())

    async def enter(self, request: web.Request) -> web.Response:
        """The printed address."""
        if not secrets.compare_digest(request.query.get("key", "").encode(), self.key.encode()):
            raise web.HTTPForbidden(text="Open the whole address that eqgino app printed, with its key.")
        first, self.first = self.first, None
        child = await first if first else None
        if child is None or child.process.returncode is not None:
            child = await self._start()
        raise web.HTTPFound(f"/s/{child.secret}/index.html")

    async def forward(self, request: web.Request) -> web.StreamResponse:
        """Anything under a session's path."""
        child, rest = self.children.get(request.match_info["secret"]), request.match_info["rest"]
        if child is None or child.process.returncode is not None:
            raise web.HTTPNotFound(text="This session has ended. Open the address that eqgino app printed.")
        if rest == "index.html" and "secret" not in request.query:  # the page drops it from its address
            raise web.HTTPFound(f"index.html?secret={child.secret}")
        try:
            if rest == "ws":
                return await self._join(request, child)
            async with self.client.get(f"{child.address}/{rest}", allow_redirects=False) as reply:
                return web.Response(
                    body=await reply.read(), status=reply.status, content_type=reply.content_type
                )
        except ClientError:
            raise web.HTTPBadGateway(text="This session has ended.") from None

    async def close(self) -> None:
        """End the sessions, each of which removes its uploads as its input closes."""
        if self.first:
            await asyncio.wait([self.first])
        for child in self.children.values():
            assert child.process.stdin
            child.process.stdin.close()
        await asyncio.gather(*(child.process.wait() for child in self.children.values()), self.client.close())

    async def _start(self) -> Child:
        self.children = {
            key: child for key, child in self.children.items() if child.process.returncode is None
        }
        if len(self.children) + self.starting >= MAX_SESSIONS:
            raise web.HTTPServiceUnavailable(
                text=f"{MAX_SESSIONS} sessions are open. Close a tab, and wait a minute."
            )
        self.starting += 1
        try:
            secret, pipe = secrets.token_hex(24), asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", "trame_app", "--child", stdin=pipe, stdout=pipe
            )
            assert process.stdin and process.stdout
            process.stdin.write(
                json.dumps(self.settings | {"secret": secret}).encode() + b"\n"
            )  # not in argv, which all can read
            if not (port := (await process.stdout.readline()).strip()).isdigit():
                raise web.HTTPInternalServerError(text="The session did not start. Run: eqgino doctor")
        finally:
            self.starting -= 1
        self.children[secret] = Child(secret, process, f"http://127.0.0.1:{int(port)}")
        return self.children[secret]

    async def _join(self, request: web.Request, child: Child) -> web.WebSocketResponse:
        if request.headers.get("Origin", "").partition("://")[2] != request.host:
            raise web.HTTPForbidden(text="Other pages cannot drive this app.")
        page = web.WebSocketResponse(max_msg_size=MAX_MESSAGE, compress=False)
        await page.prepare(request)

        async def pump(source: Any, target: Any) -> None:
            with contextlib.suppress(ConnectionError):
                async for message in source:
                    if isinstance(message.data, bytes):
                        await target.send_bytes(message.data)
            await target.close()

        async with self.client.ws_connect(f"{child.address}/ws", max_msg_size=0) as session:
            await asyncio.gather(pump(page, session), pump(session, page))
        return page


def serve(
    file: Path, units: str | None, models: list[Path], port: int, browser: bool, device: str | None
) -> None:
    """Serve until interrupted."""
    settings = {
        "file": str(file.absolute()),
        "units": units,
        "models": [str(m.absolute()) for m in models],
        "device": device,
    }

    async def guard(_request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS)

    async def run() -> None:
        gateway, app = Gateway(settings), web.Application()
        app.add_routes([web.get("/", gateway.enter), web.get("/s/{secret}/{rest:.*}", gateway.forward)])
        app.on_response_prepare.append(guard)
        runner = web.AppRunner(app, shutdown_timeout=0.5)
        try:
            await runner.setup()
            await web.TCPSite(runner, "127.0.0.1", port).start()
            address = f"http://127.0.0.1:{runner.addresses[0][1]}/?key={gateway.key}"
            print(
                f"EqGINO is at {address}\nEach visit is a session of its own. Press Ctrl+C to stop.",
                flush=True,
            )
            if browser:
                await asyncio.to_thread(webbrowser.open, address)
            await asyncio.Event().wait()
        finally:
            await gateway.close()
            await runner.cleanup()

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts background jobs ignoring it
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(run())
