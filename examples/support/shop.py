"""A shop's tools, on a JSON file that stands in for its database."""

import json
from pathlib import Path

from sayso import Context, ToolError, tool

ORDERS = {"1042": {"item": "Desk lamp", "cents": 4_900}, "1043": {"item": "Standing desk", "cents": 64_000}}


def _refunds(ledger: Path) -> dict[str, dict]:
    return json.loads(ledger.read_text()) if ledger.exists() else {}


@tool(risk="read")
def look_up_order(order: str) -> dict:
    """An order's item and its price in cents."""
    if order not in ORDERS:
        raise ToolError(f"There is no order {order}.")
    return ORDERS[order]


@tool(risk="critical", idempotent=True)
async def refund(order: str, cents: int, ctx: Context) -> str:
    """Refund an order, in whole or in part. Moves real money: look the order up first."""
    ledger = Path(ctx.settings["ledger"])
    refunds = _refunds(ledger)
    refunds.pop(ctx.call_id, None)  # a retry has the same id, so it pays once
    already = sum(each["cents"] for each in refunds.values() if each["order"] == order)
    left = ORDERS.get(order, {"cents": 0})["cents"] - already
    if not 0 < cents <= left:
        raise ToolError(f"Order {order} has {left} cents left to refund.")
    ledger.write_text(json.dumps(refunds | {ctx.call_id: {"order": order, "cents": cents}}))
    return f"Refunded {cents} cents of order {order}."
