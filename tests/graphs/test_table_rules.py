"""The manual lists the rules for tables under the names, and in the order, that the code has."""

import re
from pathlib import Path

import pytest

from qiskit_qgnn.graphs.files.tables import columns, header

MANUAL = Path(__file__).parents[2] / "docs" / "formats.md"
SECTIONS = {
    "The header": [*header.ROW_RULES, *header.NO_HEADER_RULES],
    "The ends": columns.END_RULES,
    "Comments": header.COMMENT_RULES,
    "The values": columns.VALUE_RULES,
}


@pytest.mark.parametrize("heading", SECTIONS)
def test_the_manual_lists_each_rule_in_order(heading):
    below = MANUAL.read_text(encoding="utf-8").partition(f"\n#### {heading}\n")[2]
    section = below.partition("\n#")[0]
    listed = re.findall(r"(?m)^\d+\. \*\*(.+?)\.\*\*", section)
    assert listed == [rule.__name__.replace("_", " ").capitalize() for rule in SECTIONS[heading]]
