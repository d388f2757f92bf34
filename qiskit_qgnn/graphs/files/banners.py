"""What the opening comments of KONECT's and SNAP's edge lists declare."""

import re

from qiskit_qgnn.graphs.files.source import Source
from qiskit_qgnn.graphs.graph import numbered_by_first_use
from qiskit_qgnn.support.arrays import Ints

_KONECT = (
    rb"\A\W*%\s*(?P<kind>sym|asym|bip)\b[^\r\n]*\s+(%\s*(?P<edges>\d{1,18})\s+(?P<vertices>\d{1,18})\s)?"
)
_SNAP = rb"#\s*nodes:\s*\d+\s+edges:\s*(?P<snap_edges>\d{1,18})"


def find_banner(source: Source) -> re.Match[bytes] | None:
    return re.search(_KONECT + b"|" + _SNAP, source.data[:4096], re.IGNORECASE)


def is_directed(source: Source) -> bool:
    return bool(re.match(rb"\W*[#%]\W*(directed|asym)\b", source.data[:100], re.IGNORECASE))


def as_declared(source: Source, banner: re.Match[bytes], labels: list, pairs: Ints) -> tuple[list, Ints]:
    """Check the count of edges, and add the vertices that have none."""
    if len(pairs) < (declared := int(banner["edges"] or banner["snap_edges"] or 0)):
        raise source.cut_short(len(pairs), declared, source.data.count(b"\n"))
    if (banner["kind"] or b"").lower() == b"bip":  # each side is numbered from 1
        if pairs.min() < 0:
            raise source.error("a row lacks one of its two vertices")
        sided, pairs = numbered_by_first_use(2 * pairs[:, 0], 2 * pairs[:, 1] + 1)
        return [f"{('left', 'right')[each % 2]} {labels[each // 2]}" for each in sided.tolist()], pairs
    n = int(banner["vertices"] or 0)
    source.check_size(n, 0)
    return list(dict.fromkeys([*labels, *range(1, n + 1)])) if len(labels) < n else labels, pairs
