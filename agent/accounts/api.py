from typing import Any, cast

from django.contrib.auth.models import User
from django.db import transaction
from rest_framework import serializers
from rest_framework.generics import RetrieveUpdateAPIView

from agent.accounts.models import validate_time_zone, zone_of
from agent.accounts.users import set_time_zone


class MeSerializer(serializers.ModelSerializer[User]):
    time_zone = serializers.CharField(validators=[validate_time_zone], help_text="An IANA name.")

    class Meta:
        model = User
        fields = ("username", "time_zone")

    def validate_username(self, name: str) -> str:
        # Sign-in normalises what is typed, so a name in any other form could never be used.
        if name != User.normalize_username(name):
            raise serializers.ValidationError("Write the name in plain letters (Unicode form NFKC).")
        return name

    def to_representation(self, instance: User) -> dict[str, Any]:
        return {"username": instance.username, "time_zone": zone_of(instance).key}

    @transaction.atomic
    def update(self, instance: User, validated_data: dict[str, Any]) -> User:
        if "username" in validated_data:
            instance.username = validated_data["username"]
            instance.save(update_fields=["username"])
        if "time_zone" in validated_data:
            set_time_zone(instance, validated_data["time_zone"])
        return instance


class Me(RetrieveUpdateAPIView[User]):
    """The caller's name and time zone."""

    serializer_class = MeSerializer
    http_method_names = ["get", "patch", "head", "options"]
    account_wide = True

    def get_object(self) -> User:
        return cast(User, self.request.user)
