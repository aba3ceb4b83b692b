"""The function of `host.api` that is at work. It stands alone so that `compare` loads no database."""

from contextvars import ContextVar

use_case: ContextVar[str] = ContextVar("use_case", default="")
