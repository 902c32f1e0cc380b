from functools import cache
from typing import Any

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

DEFAULT_LIMIT = 50
MAX_LIMIT = 200
LIMIT = OpenApiParameter("limit", int, description=f"How many results, at most {MAX_LIMIT}.")


def limit_of(request: Request, default: int = DEFAULT_LIMIT) -> int:
    """The `limit` that a list was asked for. More than the most gives the most."""
    try:
        limit = serializers.IntegerField(min_value=1).run_validation(
            request.query_params.get("limit", default)
        )
    except serializers.ValidationError as error:
        raise serializers.ValidationError({"limit": error.detail}) from None
    return min(int(limit), MAX_LIMIT)


def bad_cursor() -> serializers.ValidationError:
    return serializers.ValidationError({"cursor": ["Follow `next` as it was given."]})


@cache
def list_of(row: type[serializers.Serializer[Any]]) -> type[serializers.Serializer[Any]]:
    """The shape of a list that does not come from a queryset."""
    name = row.__name__.removesuffix("Serializer") + "ListSerializer"
    fields = {"results": row(many=True), "next": serializers.URLField(allow_null=True)}
    return type(name, (serializers.Serializer,), fields)


def listed(
    request: Request, row: type[serializers.Serializer[Any]], rows: Any, cursor: object = None
) -> Response:
    """Such a list. A ranking has one page, and so no cursor."""
    following = replace_query_param(request.build_absolute_uri(), "cursor", str(cursor)) if cursor else None
    return Response(list_of(row)({"results": rows, "next": following}).data)


class Pagination(CursorPagination):
    """`{"results": [...], "next": URL}`, in the order of the view's `ordering`."""

    page_size = DEFAULT_LIMIT
    page_size_query_param = "limit"
    page_size_query_description = str(LIMIT.description)
    cursor_query_description = "Follow `next`, which sets it."

    def get_page_size(self, request: Request) -> int:
        return limit_of(request)

    def get_ordering(self, request: Request, queryset: Any, view: Any) -> tuple[str, ...]:
        return tuple(getattr(view, "ordering", ("pk",)))

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        try:
            return super().paginate_queryset(queryset, request, view)
        except (NotFound, ValueError, OverflowError, serializers.DjangoValidationError):  # type: ignore[attr-defined]
            raise bad_cursor() from None

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"results": data, "next": self.get_next_link()})

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        following = {"type": "string", "format": "uri", "nullable": True}
        return {
            "type": "object",
            "required": ["results", "next"],
            "properties": {"results": schema, "next": following},
        }
