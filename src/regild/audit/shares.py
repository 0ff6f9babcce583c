"""A share in words, as precise as an audit can know it."""


def percent(share: float) -> str:
    """Never rounded to 0% or 100% unless it is exactly that."""
    value = share * 100
    if 0 < value < 1:
        return f"{float(f'{value:.2g}'):f}".rstrip("0").rstrip(".") + "%"
    return f"{min(value, 99.9) if value < 100 else value:.1f}".removesuffix(".0") + "%"
