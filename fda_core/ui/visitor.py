"""Who is asking: a random id in a cookie that scripts cannot read, and that no URL holds."""

import re
import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fda_core.ui.store import STORE
from fda_core.ui.workspace import Workspace

COOKIE = "fda_core_visitor"


def _new_id() -> str:
    return secrets.token_hex(24)


def _is_id(text: object) -> bool:
    return isinstance(text, str) and re.fullmatch("[0-9a-f]{48}", text) is not None


class VisitorCookie:
    """Middleware that gives a browser its id with the page, and so before the page opens its WebSocket."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or _is_id(HTTPConnection(scope).cookies.get(COOKIE)):
            return await self.app(scope, receive, send)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                # A page from the browser's cache asks only for the health check. Static files are left alone,
                # since a shared cache could hand their cookie to a second visitor.
                if "text/html" in headers.get("content-type", "") or scope["path"].endswith("/_stcore/health"):
                    secure = "; Secure" if scope["scheme"] == "https" else ""
                    headers.append("set-cookie", f"{COOKIE}={_new_id()}; Path=/; HttpOnly; SameSite=Lax{secure}")
                    headers["cache-control"] = "no-store"
            await send(message)

        return await self.app(scope, receive, send_with_cookie)


def current_workspace() -> Workspace:
    """This visitor's workspace. Where cookies are refused, it lasts until the page is reloaded."""
    if "visitor" not in st.session_state:
        cookie = st.context.cookies.get(COOKIE)
        st.session_state["visitor"] = cookie if _is_id(cookie) else _new_id()
    return STORE.get(st.session_state["visitor"])
