from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm
from django.http import HttpRequest

from agent.interfaces.rates import TooFast, password_attempt


def _address(request: HttpRequest | None) -> str:
    return str(request.META.get("REMOTE_ADDR", "")) if request else ""


class SignInForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "The name or password is wrong."}

    def clean(self) -> dict[str, Any]:
        # Django checks no password for an incomplete form, so that is no attempt.
        if self.errors:
            return self.cleaned_data
        try:
            with password_attempt(self.cleaned_data["username"], _address(self.request)):
                return super().clean()
        except TooFast as error:
            raise forms.ValidationError(str(error), code="too_fast") from None


class ChangePasswordForm(PasswordChangeForm):
    """The old password can be guessed here as well as at sign-in, so the same limit holds."""

    def __init__(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.address = _address(request)

    def clean_old_password(self) -> str:
        try:
            with password_attempt(self.user.get_username(), self.address):
                return super().clean_old_password()
        except TooFast as error:
            raise forms.ValidationError(str(error), code="too_fast") from None


class AddUserForm(forms.Form):
    username = forms.CharField(label="Name", max_length=150)
