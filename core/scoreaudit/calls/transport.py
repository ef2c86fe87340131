"""One HTTP exchange: bounded in time and size, and never redirected."""

import asyncio
import ipaddress
import json
import urllib.request
from typing import Any, NamedTuple

import httpx

from scoreaudit.calls.direct import CONNECT_SECONDS, DirectTransport
from scoreaudit.calls.endpoint import Endpoint
from scoreaudit.errors import AuditError

# Far above any reply. Escaped as JSON, it still fits in a line of the record file.
MAX_REPLY_BYTES = 8 * 2**20


class Reply(NamedTuple):
    status: int | None = None
    headers: dict[str, str] | None = None
    body: str | None = None
    error: str | None = None
    connected: bool = True


class _TooLarge(Exception):
    pass


class Transport:
    """A connection for each request in flight, since one shared pool slows down as it grows.

    These are bare transports, which know nothing of redirects or cookies.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._targets: dict[str, tuple[httpx.URL, httpx.Headers]] = {}
        self._idle: list[httpx.AsyncBaseTransport] = []
        try:
            url = httpx.URL(endpoint.base_url)
            self._proxy = _proxy_for(url)
            self._ssl = httpx.create_ssl_context() if url.scheme == "https" else None
            self._idle.append(self._new_client())
        except (httpx.InvalidURL, ValueError, ImportError, OSError) as error:
            raise AuditError(
                f"Cannot connect to {endpoint.host} ({type(error).__name__}): "
                "check --base-url, and the proxy and certificate variables."
            ) from None

    async def post(self, api: str, body: dict[str, Any], deadline: float) -> Reply:
        client = self._idle.pop() if self._idle else self._new_client()
        response: httpx.Response | None = None
        received = bytearray()
        error, connected = None, True
        try:
            async with asyncio.timeout(deadline):
                response = await client.handle_async_request(self._request(api, body))
                await _read(response, received)
        except TimeoutError:
            error = f"TimeoutError: timed out, no complete reply within {deadline:g} s"
        except _TooLarge:
            error = f"ReadError: the reply is larger than {MAX_REPLY_BYTES // 2**20} MB"
            del received[4096:]
        except (httpx.RequestError, OSError) as failure:
            # Some of these have no message, so the class is the only evidence.
            error = f"{type(failure).__name__}: {failure}".removesuffix(": ")
            connected = not isinstance(
                failure, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError
            )
        finally:
            self._idle.append(client)
        if error:
            # Hanging up also tells the server to stop generating.
            self._idle.remove(client)
            await client.aclose()
        if response is None:
            return Reply(error=error, connected=connected)
        headers = {name: text for name, text in response.headers.items() if name != "set-cookie"}
        return Reply(response.status_code, headers, received.decode("utf-8", "replace"), error)

    async def close(self) -> None:
        for client in self._idle:
            await client.aclose()
        # Sockets close on the loop's next turn.
        await asyncio.sleep(0)

    def _new_client(self) -> httpx.AsyncBaseTransport:
        if self._proxy:
            return httpx.AsyncHTTPTransport(verify=self._ssl or True, proxy=self._proxy)
        return DirectTransport(self._ssl)

    def _request(self, api: str, body: dict[str, Any]) -> httpx.Request:
        if api not in self._targets:
            headers = httpx.Headers(self._endpoint.request_headers(api))
            self._targets[api] = httpx.URL(self._endpoint.url(api)), headers
        url, headers = self._targets[api]
        # A lone surrogate goes out as the JSON escape that it came from.
        content = json.dumps(body, ensure_ascii=False).encode("utf-8", "backslashreplace")
        timeout = {"timeout": {"connect": CONNECT_SECONDS}}
        return httpx.Request("POST", url, headers=headers, content=content, extensions=timeout)


async def _read(response: httpx.Response, received: bytearray) -> None:
    try:
        async for chunk in response.aiter_bytes():
            received += chunk
            if len(received) > MAX_REPLY_BYTES:
                raise _TooLarge
    finally:
        await response.aclose()


def _proxy_for(url: httpx.URL) -> str | None:
    if _is_loopback(url.host) or urllib.request.proxy_bypass(url.netloc.decode("ascii")):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
