"""A pytest plugin that turns pytest-cov off before it starts."""
import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    options = early_config.known_args_namespace
    if getattr(options, "cov_source", None):
        options.no_cov = True
    yield
