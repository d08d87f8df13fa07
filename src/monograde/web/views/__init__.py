"""What exists only for a screen: values as the user wrote them, and sums of a bounded size.

A view only reads. It is the one part of a front that may use a casebook's learner.
"""

from typing import Any

Json = dict[str, Any]  # for the page's scripts
