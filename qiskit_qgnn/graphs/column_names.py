"""What the names in a header say about its columns."""

import re
from collections.abc import Sequence

_NODE = "(node|vertex|id|name|user|person|gene|protein|character)"
_SURE = [
    (f"(source|src|sender){_NODE}*", f"(target|tgt|dst|dest|destination|receiver){_NODE}*"),
    (f"(from|start|origin){_NODE}+", f"(to|end|dest|destination){_NODE}+"),
]
_LIKELY = [("from|start|origin|source", "to|end|dest|destination"), ("left", "right"), *["uv", "ij", "xy"]]

is_weight = re.compile(r"(?i)(edge.)?(weights?|values?|score|correlation|similarity|distance|w)").fullmatch
is_vertex = re.compile(rf"(?i)(({_NODE}|label|nodes|vertices)[\W_]*)+").fullmatch
is_attribute = re.compile(r"(?i)weights?|values?|score|t|time(stamp|set)?|date|year|type|label").fullmatch
is_index = re.compile(r"(?i)|#|id|no\.?|index|row|key|edge[ _]?(id)?|unnamed: [\d.]+").fullmatch


def named_ends(header: Sequence[str], columns: Sequence[int] | None = None) -> list[tuple[int, int]]:
    """The pairs of columns that the header may mean as the ends of an edge."""
    columns = range(len(header)) if columns is None else columns
    names = {re.sub(r"[\W_]", "", header[at]).lower(): at for at in reversed(columns) if header}

    def columns_like(pattern: str) -> list[int]:
        return [at for name, at in names.items() if re.fullmatch(pattern, name)]

    def matching(choices: Sequence[Sequence[str]]) -> list[tuple[int, int]]:
        found = ([columns_like(end) for end in ends] for ends in choices)
        return sorted({(min(first), min(second)) for first, second in found if first and second})

    # Such as author1 and author2, but not V1 and V2 before V3.
    twins = {
        (at, names[name[:-1] + second]): name[:-1]
        for name, at in names.items()
        for first, second, third in ("123", "abc", "xyz")
        if re.search(rf"\D{first}$", name) and name[:-1] + second in names and name[:-1] + third not in names
    }
    sure = matching(_SURE) or sorted(twins) * any(re.fullmatch(f"{_NODE}+", stem) for stem in twins.values())
    likely = sorted({*matching(_LIKELY), *twins})
    # Later in a header, "from" and "to" may as well be two dates.
    rival = [(columns[0], columns[1])] if len(likely) == 1 and min(likely[0]) > columns[1] else []
    return sure or rival + likely
