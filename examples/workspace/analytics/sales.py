def to_row(order):
    """One row of the table of sales by country."""
    return {
        "day": order["placed_at"][:10],
        "country": order["customer"].get("country", "unknown"),
        "units": sum(item["quantity"] for item in order["items"]),
    }
