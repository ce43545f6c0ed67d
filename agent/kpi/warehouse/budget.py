"""The byte budget: queries are checked against it by their dry runs, before any of them starts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Lock

from kpi.warehouse.engine import OverBudgetError, readable_size

# BigQuery bills at least this much for a query that reads a table.
MINIMUM_BILL = 10 * 2**20
# A query with no estimate is charged the limit that it passed, so this is also the most by which it is overcharged.
_CAP_STEP = 3
_ADVICE = "Nothing was run. Ask for a shorter period or fewer dimensions, or raise"


class Budget:
    def __init__(self, per_query: int, total: int, profile_limit: int | None = None, spent: int = 0) -> None:
        self.spent = spent
        self._per_query = min(per_query, profile_limit or per_query)
        is_from_kpi_yml = self._per_query == per_query
        self._setting = (
            "limits.bytes_per_query in kpi.yml" if is_from_kpi_yml else "maximum_bytes_billed in profiles.yml"
        )
        self._total = total
        self._reserved = 0
        self._lock = Lock()

    @contextmanager
    def reserving(self, estimates: Sequence[int]) -> Iterator[list[int]]:
        """The most that each query may be billed. Those add up to no more than is left, however wrong the estimates."""
        bills = [max(estimate, MINIMUM_BILL) for estimate in estimates]
        if max(bills, default=0) > self._per_query:
            raise OverBudgetError(
                f"A query would scan {readable_size(max(bills))}, and the limit for one is "
                f"{readable_size(self._per_query)}. {_ADVICE} {self._setting}."
            )
        with self._lock:
            left = self._left()
            if sum(bills) > left:
                raise OverBudgetError(
                    f"The next queries would scan {readable_size(sum(bills))}, "
                    f"and {readable_size(max(left, 0))} is left of the {readable_size(self._total)} allowed. "
                    f"{_ADVICE} limits.bytes_per_diagnosis in kpi.yml."
                )
            # Half of the rest covers rounding and growth since the dry run. The other half is for other threads.
            margin = (left - sum(bills)) // (2 * len(bills) or 1)
            caps = [min(bill + margin, self._per_query) for bill in bills]
            self._reserved += sum(caps)
        try:
            yield caps
        finally:
            with self._lock:
                self._reserved -= sum(caps)

    def rising_caps(self) -> Iterator[int]:
        """Limits to try in turn for a query with no estimate, up to the most that is allowed."""
        cap = MINIMUM_BILL
        while cap < (most := min(self._per_query, self._left())):
            yield cap
            cap *= _CAP_STEP
        if most >= MINIMUM_BILL:
            yield most

    @contextmanager
    def holding(self, cap: int) -> Iterator[None]:
        """Set that much aside while a query with no estimate runs."""
        with self._lock:
            if cap > self._left():
                raise self.unestimated_refusal()
            self._reserved += cap
        try:
            yield
        finally:
            with self._lock:
                self._reserved -= cap

    def unestimated_refusal(self) -> OverBudgetError:
        left = max(self._left(), 0)
        setting = self._setting if self._per_query <= left else "limits.bytes_per_diagnosis in kpi.yml"
        return OverBudgetError(
            f"A query would scan more than the {readable_size(min(self._per_query, left))} allowed for it. BigQuery "
            f"hides how much, as it does under row-level security. Ask for a shorter period, or raise {setting}."
        )

    def _left(self) -> int:
        return self._total - self.spent - self._reserved

    def spend(self, billed: int) -> None:
        with self._lock:
            self.spent += billed
