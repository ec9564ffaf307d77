"""Makes each Python process wait for its debugger: debugpy's engine, pydevd, which speaks DAP by itself."""
import glob
import json
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
NO_COVERAGE = "agent_fix_no_coverage"
LAUNCHERS = {"pip", "pip3", "poetry", "pdm", "hatch", "tox", "nox", "virtualenv"}
HELPERS = ("multiprocessing.resource_tracker", "multiprocessing.forkserver")


def command_line():
    with open("/proc/self/cmdline", "rb") as file:
        return [word.decode("utf8", "replace")[:200] for word in file.read().split(b"\0")[:-1]][:10]


def announce(**fields):
    with open(os.environ["AGENT_FIX_DEBUG_PIPE"], "w") as pipe:
        pipe.write(json.dumps(dict(fields, pid=os.getpid(), argv=command_line())) + "\n")


def wait_for_debugger(pydevd):
    _, port = pydevd._enable_attach(("127.0.0.1", 0))
    announce(port=port)
    pydevd._wait_for_attach()


def attach():
    with open(os.path.join(HERE, "debugpy-prefix")) as file:
        sys.path.extend(glob.glob(os.path.join(file.read(), "lib", "python*", "site-packages"))[:1])
    sys.path.append(os.path.join(HERE, "plugins"))
    import debugpy._vendored.force_pydevd  # noqa: F401
    import pydevd
    from _pydevd_bundle.pydevd_constants import HTTP_JSON_PROTOCOL
    from _pydevd_bundle.pydevd_defaults import PydevdCustomization

    def attach_fork():
        pydevd.settrace_forked(setup_tracing=False)
        wait_for_debugger(pydevd)

    PydevdCustomization.DEFAULT_PROTOCOL = HTTP_JSON_PROTOCOL
    wait_for_debugger(pydevd)
    os.register_at_fork(after_in_child=attach_fork)


def runs_project_code():
    words = command_line()[1:]
    is_launcher = any(os.path.basename(word) in LAUNCHERS for word in words[:2])
    return not is_launcher and not any(helper in word for word in words for helper in HELPERS)


def start():
    if "AGENT_FIX_DEBUG_PIPE" not in os.environ or not runs_project_code():
        return
    os.environ["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"
    os.environ.update(PYDEVD_USE_FRAME_EVAL="NO", IDE_PROJECT_ROOTS="/workspace", PYTEST_TIMEOUT="0")
    # Coverage and the debugger both need the one trace function that Python allows.
    plugins = os.environ.get("PYTEST_PLUGINS", "")
    if NO_COVERAGE not in plugins:
        os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [NO_COVERAGE, plugins]))
    try:
        attach()
    except Exception as error:
        announce(problem="debugpy does not work on Python %d.%d: %r" % (sys.version_info[:2] + (error,)))
