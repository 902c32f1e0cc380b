"""Django's usual middleware, without the thread switches that it does not need, and the content policy."""

from typing import Any

from asgiref.sync import iscoroutinefunction, sync_to_async
from csp.constants import SELF, UNSAFE_EVAL, UNSAFE_INLINE
from csp.middleware import CSPMiddleware, PolicyParts
from django.contrib.auth.middleware import AuthenticationMiddleware
from django.contrib.messages.middleware import MessageMiddleware
from django.contrib.sessions.middleware import SessionMiddleware
from django.http import HttpRequest, HttpResponseBase
from django.middleware.common import CommonMiddleware
from django.middleware.csrf import CsrfViewMiddleware
from django.middleware.security import SecurityMiddleware

# What the strict policy in the settings must allow, and only where. Unfold runs on Alpine.js, which
# evaluates its attributes; both it and Swagger UI style elements inline.
RELAXED: dict[str, dict[str, Any]] = {
    "/admin/": {"script-src": [SELF, UNSAFE_EVAL], "style-src": [SELF, UNSAFE_INLINE]},
    "/api/docs/": {"style-src": [SELF, UNSAFE_INLINE]},
}


class OnTheLoop:
    """Runs hooks that cannot block on the event loop, where Django would go to a thread and back."""

    get_response: Any

    def may_block(self, request: HttpRequest) -> bool:
        """Whether `process_response` may use the database for this request."""
        return False

    async def __acall__(self, request: HttpRequest) -> Any:
        before, after = getattr(self, "process_request", None), getattr(self, "process_response", None)
        response = (before and before(request)) or await self.get_response(request)
        if after is None:
            return response
        if self.may_block(request):
            return await sync_to_async(after)(request, response)
        return after(request, response)


class Security(OnTheLoop, SecurityMiddleware):
    pass


class Common(OnTheLoop, CommonMiddleware):
    pass


class Csrf(OnTheLoop, CsrfViewMiddleware):
    def __init__(self, get_response: Any) -> None:
        super().__init__(get_response)
        if iscoroutinefunction(get_response):
            self.process_view = self._check_unless_exempt  # type: ignore[method-assign,assignment]

    async def _check_unless_exempt(self, request: HttpRequest, view: Any, *arguments: Any) -> Any:
        """The check reads a form, which may be on disk. The API's views are exempt, and make their own."""
        if getattr(view, "csrf_exempt", False):
            return None
        return await sync_to_async(super().process_view)(request, view, *arguments)


class Authentication(OnTheLoop, AuthenticationMiddleware):
    pass


class Sessions(OnTheLoop, SessionMiddleware):
    def may_block(self, request: HttpRequest) -> bool:
        return request.session.modified


class Messages(OnTheLoop, MessageMiddleware):
    def may_block(self, request: HttpRequest) -> bool:
        messages = getattr(request, "_messages", None)
        return messages is not None and bool(messages.used or messages.added_new)


class ContentPolicy(OnTheLoop, CSPMiddleware):
    def get_policy_parts(
        self, request: HttpRequest, response: HttpResponseBase, report_only: bool = False
    ) -> PolicyParts:
        parts = super().get_policy_parts(request, response, report_only)
        for prefix, directives in RELAXED.items():
            if request.path.startswith(prefix) and not report_only:
                parts.replace = directives
        return parts
