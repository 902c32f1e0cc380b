"""A list that finds the keys of its page first, and counts only a few pages ahead."""

from typing import Any

from django.contrib.admin.options import IncorrectLookupParameters
from django.core.paginator import InvalidPage, Paginator
from django.http import HttpRequest
from unfold.views import ChangeList

from kairo_core.console.columns import joins
from kairo_core.console.newest_rows import AtLeast

PAGES_AHEAD = 4
LAST_PAGE = 100_000


class NewestFirst(ChangeList):
    model_admin: Any
    page_num: int

    def get_results(self, request: HttpRequest) -> None:
        if not 1 <= self.page_num <= LAST_PAGE:
            raise IncorrectLookupParameters
        most = (self.page_num + PAGES_AHEAD) * self.list_per_page
        keys = self._keys(request, most + 1)
        self.paginator = Paginator(keys[:most], self.list_per_page)
        try:
            shown = list(self.paginator.page(self.page_num))
        except InvalidPage:
            raise IncorrectLookupParameters from None
        self.result_list = self._rows(shown)
        self.result_count = AtLeast(most) if len(keys) > most else len(keys)
        self.multi_page, self.show_admin_actions = len(keys) > self.list_per_page, True
        self.can_show_all = self.show_all = self.show_full_result_count = False
        # Unfold offers to show all whenever the two counts differ.
        self.full_result_count = None if self.query or self.get_filters_params() else self.result_count

    def _keys(self, request: HttpRequest, limit: int) -> list[int]:
        filtered = {name for spec in self.filter_specs for name in spec.expected_parameters()}
        if self.query or self.get_filters_params().keys() - filtered:
            # A search, or a link from another row, names its rows through an index of its own.
            return list(self.queryset.order_by("-pk").values_list("pk", flat=True)[:limit])
        return [key for (key,) in self.model_admin.newest(request, self.queryset, limit)]

    def _rows(self, keys: list[int]) -> list[Any]:
        related = (*joins(self.model, self.model_admin.list_display), *(self.list_select_related or ()))
        rows = self.root_queryset.select_related(*related) if related else self.root_queryset
        found = rows.order_by().in_bulk(keys)
        return [found[key] for key in keys if key in found]
