"""Reports the results of unittest's text runner, which Django's runner builds on too."""

import inspect
import os
import sys
import traceback
from time import perf_counter

from agent_fix_report import Report, program

OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def identify(test):
    kind = type(test).__name__
    if kind == "_FailedTest":
        return {"titles": [], "name": test._testMethodName, "unit": test._testMethodName}
    if kind == "_ErrorHolder":
        return {"titles": [test.id()]}
    try:
        file = os.path.abspath(inspect.getfile(type(test)))
    except (TypeError, OSError):
        file = None
    module = type(test).__module__
    name = test.id()
    if not name.startswith(module + "."):
        return {"titles": [name], "unit": module}
    return {"titles": [name[len(module) + 1 :]], "name": name, "file": file, "unit": module, "selector": name}


class Listener:
    def __init__(self, report):
        self.report = report
        self.slot = 0
        self.current = None
        self.failed = False
        self.started = 0

    def start(self, test):
        self.slot += 1
        self.current, self.failed, self.started = test, False, perf_counter()
        self.report.test(str(self.slot), status="running", **identify(test))

    def finish(self, status, test, detail=None):
        # A skipped subtest stands for its test until that has a result of its own.
        test = getattr(test, "test_case", test) if type(test).__name__ == "_SubTest" else test
        if test is not self.current:
            self.start(test)
        if self.failed:
            return
        self.failed = status == "failed"
        message = "".join(traceback.format_exception(*detail)) if self.failed and detail else None
        if self.failed and type(test).__name__ in ("_FailedTest", "_ErrorHolder"):
            status = "unloadable"
        duration = (perf_counter() - self.started) * 1000
        self.report.test(str(self.slot), status=status, message=message, durationMs=duration, **identify(test))

    def finish_subtest(self, test, subtest, error):
        if error is not None:
            self.finish("failed", test, error)

    def listen_to(self, result):
        def before(method, listener):
            original = getattr(result, method)

            def both(*args):
                listener(*args)
                return original(*args)

            setattr(result, method, both)

        before("startTest", self.start)
        before("addSubTest", self.finish_subtest)
        for method, status in OUTCOMES.items():
            before(method, lambda *args, status=status: self.finish(status, *args))
        return result


def attach(module):
    run = module.TextTestRunner.run

    def run_and_report(self, test):
        report = Report.claim("unittest", program("unittest"), sys.argv[1:])
        if report is None:
            return run(self, test)
        make_result = self._makeResult
        self._makeResult = lambda: Listener(report).listen_to(make_result())
        # One failure must not hide how the other tests stand.
        self.failfast = False
        result = run(self, test)
        report.end()
        return result

    module.TextTestRunner.run = run_and_report
