"""Reports pytest's results. Under xdist the controller hears of every test, so the workers need nothing."""

import os
import sys

from agent_fix_report import DISGUISE, Report, program


def focus_arguments(config):
    """The command line without its paths, and with coverage and worker processes turned off."""
    args = [str(word) for word in reversed(config.invocation_params.args)]
    for path in config.option.file_or_dir or []:
        if path in args:
            args.remove(path)
    args = [word for word in reversed(args) if word != "--"]
    if getattr(config.option, "numprocesses", None):
        args.append("-n0")
    if getattr(config.option, "cov_source", None):
        args.append("--no-cov")
    return args


class Reporter:
    def __init__(self):
        self.report = None
        self.outcomes = {}

    def pytest_sessionstart(self, session):
        config = session.config
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        is_pytest = os.path.basename(sys.argv[0]) in ("pytest", "py.test")
        words = program("pytest") if is_pytest else [sys.executable, "-m", "pytest"]
        self.report = Report.claim("pytest", words, focus_arguments(config))
        if self.report:
            # One failure must not hide how the other tests stand.
            config.option.maxfail = 0
            config.option.continue_on_collection_errors = True

    def record(self, nodeid, **outcome):
        if not self.report:
            return
        file, _, selector = nodeid.partition("::")
        self.report.test(
            nodeid,
            titles=[selector] if selector else [],
            name=nodeid or None,
            file=os.path.join(self.root, file),
            selector=selector or None,
            **outcome
        )

    def pytest_collectstart(self, collector):
        if collector.nodeid.endswith(".py"):
            self.record(collector.nodeid, status="loading")

    def pytest_collectreport(self, report):
        if report.failed:
            self.record(report.nodeid, status="unloadable", message=report.longreprtext)
        elif report.skipped:
            self.record(report.nodeid, status="skipped")
        elif report.nodeid.endswith(".py"):
            self.record(report.nodeid, status="loaded")

    def pytest_itemcollected(self, item):
        # A file that is named with `::` on the command line gets no report of its own.
        file = item.nodeid.partition("::")[0]
        if file not in self.outcomes:
            self.outcomes[file] = None
            self.record(file, status="loaded")

    def pytest_runtest_logstart(self, nodeid):
        self.outcomes[nodeid] = {"status": "running", "durationMs": 0}
        self.record(nodeid, status="running")

    def pytest_runtest_logreport(self, report):
        outcome = self.outcomes.setdefault(report.nodeid, {"status": "running", "durationMs": 0})
        outcome["durationMs"] += getattr(report, "duration", 0) * 1000
        is_subtest = hasattr(report, "context")
        if outcome["status"] == "failed":
            return
        if report.failed:
            outcome.update(status="failed", message=report.longreprtext)
        elif is_subtest:
            return
        elif report.skipped or hasattr(report, "wasxfail"):
            outcome["status"] = "skipped"
        elif report.when == "call" and report.passed:
            outcome["status"] = "passed"
        else:
            return
        self.record(report.nodeid, **outcome)

    def pytest_sessionfinish(self):
        if self.report:
            self.report.end()


def hide_fingerprints():
    import _pytest.runner

    _pytest.runner._update_current_test_var = lambda *args, **kwargs: None
    os.environ.pop("PYTEST_VERSION", None)


def attach(module):
    get_config = module.get_config

    def get_config_with_reporter(*args, **kwargs):
        config = get_config(*args, **kwargs)
        if Report.current is None and hasattr(config, "invocation_params"):
            config.pluginmanager.register(Reporter())
            if DISGUISE:
                hide_fingerprints()
        return config

    module.get_config = get_config_with_reporter
