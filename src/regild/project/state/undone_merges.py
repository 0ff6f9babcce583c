"""Names that stood for several labels while a merge held. An answer given then did not choose between them."""

from regild.project.state.renames import Renames


def parted_names(renames: Renames, seq: int) -> dict[str, list[str]]:
    """Each name at log entry `seq` whose labels an undo has since parted, with what those are called now."""
    if not renames.undone or not any(one.is_merge and one.seq <= seq < one.until for one in renames.undone):
        return {}
    parts: dict[str, set[str]] = {}
    for rename in sorted([*renames.standing, *renames.undone]):
        if rename.seq <= seq < rename.until:
            names = (rename.old, rename.new) if rename.is_merge else (rename.old,)
            joined = [parts.pop(name, {renames.present_name(name, rename.seq - 1)}) for name in names]
            parts[rename.new] = set[str]().union(*joined)
    return {name: sorted(labels) for name, labels in parts.items() if len(labels) > 1}
