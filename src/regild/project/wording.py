from regild.wording import listing, plural

__all__ = ["listing", "plural"]
