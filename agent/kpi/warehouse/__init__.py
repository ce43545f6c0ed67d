"""Read-only, time-limited queries on the warehouse that the project's own profile names."""

from kpi.warehouse.connection import Warehouse, open_warehouse
from kpi.warehouse.engine import OverBudgetError, QueryCancelledError, QueryTimeout, WarehouseError, readable_size
from kpi.warehouse.table import Table

__all__ = [
    "OverBudgetError",
    "QueryCancelledError",
    "QueryTimeout",
    "Table",
    "Warehouse",
    "WarehouseError",
    "open_warehouse",
    "readable_size",
]
