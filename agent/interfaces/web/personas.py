"""The page that makes a persona. It stands outside the shell, since a user may have none."""

from itertools import count

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.text import slugify

from agent.interfaces.web.pages import form_page, user_of
from agent.services.personas import create_persona
from kairo_core.access import personas_of
from kairo_core.errors import Refused

SLUG_CHARS = 50


class PersonaForm(forms.Form):
    name = forms.CharField(max_length=100)
    off_record = forms.BooleanField(required=False)


@form_page
def new_persona(request: HttpRequest) -> HttpResponse:
    user, form = user_of(request), PersonaForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            made = create_persona(user, _free_slug(user, form.cleaned_data["name"]), **form.cleaned_data)
        except Refused as error:
            form.add_error("name", str(error))
        else:
            return redirect(reverse("chat", query={"persona": made.slug}))
    return render(request, "chat/new_persona.html", {"form": form, "has_one": personas_of(user).exists()})


def _free_slug(user: User, name: str) -> str:
    stem, taken = (
        slugify(name)[:SLUG_CHARS] or "persona",
        set(personas_of(user).values_list("slug", flat=True)),
    )
    slugs = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in slugs if slug not in taken)
