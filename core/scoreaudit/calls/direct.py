"""An httpx transport for one kept-alive connection, straight on asyncio.

httpx's own spends several times the processor time on each request, on a pool that one
connection has no use for, and that is what limits a run against a fast server. Both leave the
protocol to h11.
"""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager

import h11
import httpx

CONNECT_SECONDS = 10.0
# Servers drop idle connections, commonly after five seconds, and not always with notice.
_IDLE_SECONDS = 4.0
_READ_BYTES = 2**16


class DirectTransport(httpx.AsyncBaseTransport):
    """For one origin, and one request at a time. After `aclose` it connects anew."""

    def __init__(self, context: ssl.SSLContext | None) -> None:
        self._ssl = context
        self._writer: asyncio.StreamWriter | None = None
        # When the last exchange ended, if it left the connection fit for another.
        self._idle_since: float | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        writer = self._take_idle() or await self._connect(request.url)
        with _as_httpx_errors():
            head = h11.Request(
                method=request.method, target=request.url.raw_path, headers=request.headers.raw
            )
            parts = head, h11.Data(request.content), h11.EndOfMessage()
            writer.write(b"".join(self._http.send(part) or b"" for part in parts))
            while not isinstance(event := await self._next_event(), h11.Response):
                pass
        return httpx.Response(event.status_code, headers=list(event.headers), stream=_Body(self))

    async def body(self) -> AsyncIterator[bytes]:
        with _as_httpx_errors():
            while isinstance(event := await self._next_event(), h11.Data):
                yield bytes(event.data)
        if self._http.their_state is h11.DONE and not self._http.trailing_data[0]:
            self._http.start_next_cycle()
            self._idle_since = time.monotonic()

    async def aclose(self) -> None:
        self._hang_up()

    def _hang_up(self) -> None:
        if self._writer:
            self._writer.transport.abort()
        self._writer = self._idle_since = None

    def _take_idle(self) -> asyncio.StreamWriter | None:
        since, self._idle_since = self._idle_since, None
        recent = since is not None and time.monotonic() - since < _IDLE_SECONDS
        if not (recent and self._writer) or self._writer.is_closing() or self._reader.at_eof():
            self._hang_up()
        return self._writer

    async def _connect(self, url: httpx.URL) -> asyncio.StreamWriter:
        port = url.port or (443 if self._ssl else 80)
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                self._reader, self._writer = await asyncio.open_connection(
                    url.raw_host.decode("ascii"), port, ssl=self._ssl, happy_eyeballs_delay=0.25
                )
        except TimeoutError:
            raise httpx.ConnectTimeout("timed out") from None
        except (OSError, UnicodeError) as error:
            raise httpx.ConnectError(str(error)) from None
        self._http = h11.Connection(h11.CLIENT, max_incomplete_event_size=2 * _READ_BYTES)
        return self._writer

    async def _next_event(self) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            data = await self._reader.read(_READ_BYTES)
            if not data and self._http.their_state is h11.SEND_RESPONSE:
                raise httpx.RemoteProtocolError("the server closed the connection without a reply")
            self._http.receive_data(data)
        return event


class _Body(httpx.AsyncByteStream):
    def __init__(self, transport: DirectTransport) -> None:
        self._transport = transport

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._transport.body()


@contextmanager
def _as_httpx_errors() -> Iterator[None]:
    try:
        yield
    except h11.RemoteProtocolError as error:
        raise httpx.RemoteProtocolError(str(error)) from None
    except h11.LocalProtocolError as error:
        raise httpx.LocalProtocolError(str(error)) from None
    except OSError as error:
        raise httpx.ReadError(str(error)) from None
