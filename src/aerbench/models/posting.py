"""A POST that ends at a deadline, however slowly its reply comes."""

import socket
import threading
import time
from contextlib import ExitStack, closing, suppress

import httpx2

from aerbench.models.backend import CONNECT_SECONDS


def post_within(http: httpx2.Client, url: httpx2.URL, body: bytes, seconds: float) -> httpx2.Response:
    """Hangs up and raises TimeoutError after `seconds`. A failure to connect is a RequestError at any time."""
    if seconds <= 0:
        raise TimeoutError
    deadline = time.monotonic() + seconds
    timeout = httpx2.Timeout(seconds, connect=CONNECT_SECONDS)
    try:
        with ExitStack() as stack:
            request = http.build_request("POST", url, content=body, timeout=timeout)
            response = stack.enter_context(closing(http.send(request, stream=True)))
            # Gateways send blanks while the model works, and each would start the timeout afresh.
            if "content-length" not in response.headers:
                timer = threading.Timer(deadline - time.monotonic(), _hang_up, [response])
                timer.daemon = True
                stack.callback(timer.cancel)
                timer.start()
            response.read()
    except httpx2.RequestError as error:
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout) or time.monotonic() < deadline:
            raise
        raise TimeoutError from None
    if time.monotonic() >= deadline:
        raise TimeoutError
    return response


def _hang_up(response: httpx2.Response) -> None:
    with suppress(OSError):
        response.extensions["network_stream"].get_extra_info("socket").shutdown(socket.SHUT_RDWR)
