import pytest

pytest.register_assert_rewrite("tests.cases.expectations", "tests.cases.trial")
