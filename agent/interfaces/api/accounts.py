"""The caller, their tokens, and the users that an operator's application provisions."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import generics, serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agent.maintenance.erasure.deletion import delete_user
from agent.models.accounts import Token, validate_time_zone
from agent.services.accounts.links import sign_in_link
from agent.services.accounts.tokens import LABEL_CHARS, find_token, issue_token, revoke_tokens
from agent.services.accounts.users import add_user, update_user
from kairo_core.access import personas_of
from kairo_core.api.filters import FlagFilter
from kairo_core.api.permissions import Operator, WholeAccount, grant_of
from kairo_core.api.views import validated_body
from kairo_core.dates.zones import zone_of
from kairo_core.errors import Conflict, Invalid


class TimeZoneField(serializers.CharField):
    def get_attribute(self, instance: User) -> Any:
        return zone_of(instance).key


class MeSerializer(serializers.ModelSerializer[User]):
    time_zone = TimeZoneField(validators=[validate_time_zone], required=False, help_text="An IANA name.")
    operator = serializers.BooleanField(source="is_superuser", read_only=True)

    class Meta:
        model = User
        fields: tuple[str, ...] = ("id", "username", "time_zone", "operator")

    def validate_username(self, name: str) -> str:
        # Sign-in normalises what is typed, so a name in any other form could never be used.
        if name != User.normalize_username(name):
            raise serializers.ValidationError("Write the name in plain letters (Unicode form NFKC).")
        return name

    def update(self, instance: User, validated_data: dict[str, Any]) -> User:
        return update_user(instance, **validated_data)


class Me(generics.RetrieveUpdateAPIView[User]):
    """The caller's name and time zone."""

    serializer_class = MeSerializer
    http_method_names = ["get", "patch", "head", "options"]
    account_wide = True

    def get_object(self) -> User:
        return cast(User, self.request.user)


class UserSerializer(MeSerializer):
    active = serializers.BooleanField(
        source="is_active", required=False, help_text="False stops their tokens and sign-ins, and keeps all."
    )
    created_at = serializers.DateTimeField(source="date_joined", read_only=True)

    class Meta(MeSerializer.Meta):
        fields = (*MeSerializer.Meta.fields, "active", "created_at")

    def validate_active(self, active: bool) -> bool:
        if not active and self.instance == self.context["request"].user:
            raise serializers.ValidationError("You cannot switch yourself off.")
        return active

    @transaction.atomic
    def create(self, validated_data: dict[str, Any]) -> User:
        return update_user(add_user(validated_data.pop("username")), **validated_data)


class SignInLinkSerializer(serializers.Serializer[Any]):
    url = serializers.URLField()


@extend_schema_view(
    create=extend_schema(description="Adds an ordinary user, with a persona `kairo` and no password."),
    destroy=extend_schema(description="Deletes the user with all their personas. This cannot be undone."),
)
class UserViewSet(viewsets.ModelViewSet[User]):
    """The installation's users. For the operator only."""

    queryset = User.objects.select_related("account")
    serializer_class = UserSerializer
    permission_classes = (Operator,)
    filterset_fields = ("username",)
    lookup_url_kwarg, lookup_value_converter = "id", "int"
    http_method_names = ("get", "post", "patch", "delete", "head", "options")

    def perform_destroy(self, instance: User) -> None:
        delete_user(instance)

    @extend_schema(request=None, responses=SignInLinkSerializer)
    @action(detail=True, methods=["post"])
    def link(self, request: Request, **_route: Any) -> Response:
        """A link that signs the user in to the pages. It works once, within a day."""
        if not (user := self.get_object()).is_active:
            raise Conflict(f"{user} is switched off.")
        return Response({"url": sign_in_link(user)})


class TokenSerializer(serializers.ModelSerializer[Token]):
    id = serializers.UUIDField(source="uid", read_only=True)
    persona = serializers.SlugField(
        source="persona.slug", allow_null=True, required=False, help_text="The only one that it reaches."
    )
    write = serializers.BooleanField(default=True)
    entity = serializers.CharField(
        max_length=LABEL_CHARS,
        allow_blank=True,
        required=False,
        help_text="The outside party that holds it. It then sees only what privacy grants to that name.",
    )

    class Meta:
        model = Token
        fields: tuple[str, ...] = (
            "id", "name", "prefix", "persona", "write", "entity", "created_at", "revoked_at",
        )  # fmt: skip


class IssuedTokenSerializer(TokenSerializer):
    secret = serializers.SerializerMethodField(help_text="It is shown only here.")

    class Meta(TokenSerializer.Meta):
        fields = (*TokenSerializer.Meta.fields, "secret")

    def get_secret(self, _token: Token) -> str:
        return str(self.context["secret"])


class TokenFilter(filters.FilterSet):
    revoked = FlagFilter("revoked_at", "isnull", exclude=True)


class Tokens(generics.ListAPIView[Token]):
    """The caller's tokens, newest first."""

    queryset = Token.objects.select_related("persona")
    serializer_class = TokenSerializer
    permission_classes: tuple[Any, ...] = (WholeAccount,)
    filterset_class = TokenFilter
    ordering = ("-pk",)

    def holder(self) -> User:
        return cast(User, self.request.user)

    def filter_queryset(self, queryset: QuerySet[Token]) -> QuerySet[Token]:  # type: ignore[override]
        return super().filter_queryset(queryset.filter(user=self.holder()))

    @extend_schema(responses={201: IssuedTokenSerializer})
    def post(self, request: Request, **_route: Any) -> Response:
        """Issues a token. It lasts until it is revoked, or the same user's token that issued it is."""
        holder, asked = self.holder(), validated_body(request, TokenSerializer)
        slug = asked.pop("persona", {}).get("slug")
        persona = personas_of(holder).filter(slug=slug).first()
        if slug and not persona:
            raise Invalid({"persona": [f"{holder} has no persona {slug!r}."]})
        if not holder.is_active:
            raise Conflict(f"{holder} is switched off.")
        secret = issue_token(holder, persona=persona, issued_by=grant_of(request).token_id, **asked)
        issued = IssuedTokenSerializer(find_token(secret), context={"secret": secret})
        return Response(issued.data, status.HTTP_201_CREATED, headers={"Cache-Control": "no-store"})


class UserTokens(Tokens):
    """A user's tokens, newest first. For the operator only."""

    permission_classes = (Operator,)

    def holder(self) -> User:
        return generics.get_object_or_404(User.objects.all(), pk=self.kwargs["id"])


class TokenViewSet(viewsets.GenericViewSet[Token]):
    queryset = Token.objects.select_related("persona")
    serializer_class = TokenSerializer
    permission_classes = (WholeAccount,)
    lookup_field, lookup_url_kwarg, lookup_value_converter = "uid", "id", "uuid"

    def filter_queryset(self, queryset: QuerySet[Token]) -> QuerySet[Token]:  # type: ignore[override]
        user = cast(User, self.request.user)
        return queryset if user.is_superuser else queryset.filter(user=user)

    def retrieve(self, request: Request, **_route: Any) -> Response:
        """One of the caller's tokens. The operator reaches anyone's."""
        return Response(TokenSerializer(self.get_object()).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def revoke(self, request: Request, **_route: Any) -> Response:
        """Ends the token for good, with those that it issued to the same user, except the caller's."""
        revoke_tokens(Token.objects.filter(pk=self.get_object().pk), asked_by=grant_of(request).token_id)
        return self.retrieve(request)
