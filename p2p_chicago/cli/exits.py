"""Exit statuses. Scripts rely on them."""

FAILED = 1
WRONG_CALL = 2
INTERRUPTED = 130
FOR_VERDICT = {"finished": 0, "unfinished": 3, "cheated": 4, "damaged": 5, "unsupported": 6}
