"""Expect bad input to be refused, in the words that the operator reads."""

import re
from contextlib import contextmanager

import pytest

from plugins.plugin_utils.model.errors import InvalidInput
from plugins.plugin_utils.report.sentences import render


@contextmanager
def refused(pattern):
    with pytest.raises(InvalidInput) as caught:
        yield caught
    assert re.search(pattern, render(caught.value.summary)), render(caught.value.summary)
