"""The page for API tokens."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from agent.interfaces.web.pages import form_page, persona_of, user_of
from agent.interfaces.web.settings.navigation import settings_page
from agent.models.accounts import Token
from agent.services.accounts.tokens import LABEL_CHARS, issue_token, revoke_tokens
from kairo_core.access import personas_of


class TokenForm(forms.Form):
    name = forms.CharField(max_length=LABEL_CHARS)
    write = forms.BooleanField(required=False)

    def __init__(self, user: User, data: Any) -> None:
        super().__init__(data)
        self.fields["persona"] = forms.ModelChoiceField(
            personas_of(user), to_field_name="slug", required=False
        )


class RevocationForm(forms.Form):
    revoke = forms.IntegerField()


@form_page
def tokens(request: HttpRequest) -> HttpResponse:
    user, persona, secret = user_of(request), persona_of(request), ""
    mine = Token.objects.filter(user=user, revoked_at=None)
    if (revocation := RevocationForm(request.POST)).is_valid():
        revoke_tokens(mine.filter(pk=revocation.cleaned_data["revoke"]))
        return redirect(request.get_full_path())
    form = TokenForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        secret = issue_token(user, **form.cleaned_data)
    listed = mine.select_related("persona").order_by("-pk")
    return settings_page(
        request, "settings-tokens", "settings/tokens.html", persona, form=form, secret=secret, tokens=listed
    )
