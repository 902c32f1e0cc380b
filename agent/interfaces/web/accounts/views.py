"""The pages for signing in and out, passwords and users."""

from typing import Any, cast

from django.conf import settings
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from agent.interfaces.web.accounts.forms import AddUserForm, ChangePasswordForm, SignInForm
from agent.services.accounts.links import holder_of, redeem_link, sign_in_link
from agent.services.accounts.users import add_user
from kairo_core.errors import KairoError

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"
LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


class SignIn(LoginView):
    form_class = SignInForm
    template_name = "accounts/sign_in.html"

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "too_fast"):
            response.status_code = 429
        return response


@never_cache
@require_http_methods(["GET", "POST"])
def follow_link(request: HttpRequest) -> HttpResponse:
    """A messenger fetches a link to preview it, so one that can be sent to somebody is spent only by a button."""
    secret = request.GET.get("sesame", "")
    if request.method == "GET" and split_domain_port(request.get_host())[0] not in LOOPBACK:
        if holder_of(secret):
            return render(request, "accounts/link.html")
    elif user := redeem_link(secret):
        login(request, user, backend=PASSWORD_BACKEND)
        return redirect(settings.LOGIN_REDIRECT_URL)
    return render(request, "accounts/link_spent.html", status=403)


@never_cache
@sensitive_post_parameters()
@login_required
def password(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    data = request.POST if request.method == "POST" else None
    has_one = user.has_usable_password()
    form = ChangePasswordForm(request, user, data) if has_one else SetPasswordForm(user, data)
    if form.is_valid():
        form.save()
        update_session_auth_hash(request, user)
        return redirect(f"{request.path}?saved")
    context = {"form": form, "has_one": has_one, "saved": "saved" in request.GET and data is None}
    return render(request, "accounts/password.html", context)


@never_cache
@login_required
def users(request: HttpRequest) -> HttpResponse:
    if not cast(User, request.user).is_superuser:
        raise PermissionDenied
    form = AddUserForm(request.POST if request.method == "POST" else None)
    context: dict[str, Any] = {"form": form, "users": User.objects.order_by("username")}
    if form.is_valid():
        try:
            added = add_user(form.cleaned_data["username"])
        except KairoError as error:
            form.add_error("username", str(error))
        else:
            link = sign_in_link(added, _origin(request))
            context |= {"form": AddUserForm(), "added": added, "link": link}
    return render(request, "accounts/users.html", context)


def _origin(request: HttpRequest) -> str:
    """The public address if one is set, since the owner's own may be one that only they can reach."""
    return str(next(iter(settings.CSRF_TRUSTED_ORIGINS), f"{request.scheme}://{request.get_host()}"))
