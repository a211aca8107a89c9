"""Recipients who received nothing, as a Microsoft 365 message trace marks them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from finaudit.readers.cells import Cells, matches, may_hold, to_mask
from finaudit.readers.messages.addresses import Listed, addresses_in

# The events after each address, as in "ann@example.com##Receive, Fail". The last one is its fate.
_FAILED = re.compile(r"([^#]+)##.*\bfail(?:ed)?\s*", re.IGNORECASE)


def failed_rows(status: Cells) -> np.ndarray:
    return matches(status.text(), "fail(?:ed|ure)?|bounced|rejected|undeliverable")


def failed_recipients(cells: pa.Array, listed: Listed) -> np.ndarray:
    """For each of the addresses that are `listed` in these cells, whether its cell marks it as failed."""
    failed = np.zeros(len(listed.rows), bool)
    if not may_hold(cells, "#"):
        return failed
    for row in np.flatnonzero(to_mask(pc.match_substring(cells, "fail", ignore_case=True))):
        marked = (_FAILED.fullmatch(part) for part in cells[row].as_py().split(";"))
        lost = {address for found in marked if found for address in addresses_in(found[1])}
        own = slice(*np.searchsorted(listed.rows, [row, row + 1]))
        failed[own] = [listed.addresses[code] in lost for code in listed.codes[own]]
    return failed
