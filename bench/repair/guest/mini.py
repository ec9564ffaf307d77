"""Runs mini-swe-agent with its own loop and default prompts.

Its model calls and its commands are handed to the harness, as one JSON object a line on standard output, and the
answers come on standard input.
"""

import json
import os
import sys
from typing import Any

os.environ.update(MSWEA_SILENT_STARTUP="1", LITELLM_LOCAL_MODEL_COST_MAP="True")
harness, sys.stdout = sys.stdout, sys.stderr

import litellm  # noqa: E402
import yaml  # type: ignore[import-untyped, unused-ignore]  # noqa: E402
from minisweagent.agents.default import DefaultAgent  # noqa: E402
from minisweagent.config import builtin_config_dir  # noqa: E402
from minisweagent.environments.local import LocalEnvironment  # noqa: E402
from minisweagent.models.litellm_model import BASH_TOOL, LitellmModel  # noqa: E402


def ask(**request: Any) -> Any:
    print(json.dumps(request), file=harness, flush=True)
    return json.loads(sys.stdin.readline())


class HarnessModel(LitellmModel):  # type: ignore[misc]
    def _query(self, messages: list[dict[str, Any]], **_: Any) -> Any:
        message = ask(messages=messages, tool=BASH_TOOL["function"])
        return litellm.ModelResponse(choices=[{"message": message, "finish_reason": "stop"}])


class HarnessEnvironment(LocalEnvironment):  # type: ignore[misc]
    def execute(self, action: dict[str, str]) -> Any:
        output = ask(command=action["command"], env=self.config.env)
        self._check_finished(output)
        return output


problem, steps = sys.argv[1:]
config = yaml.safe_load((builtin_config_dir / "mini.yaml").read_text())
DefaultAgent(
    HarnessModel(model_name="harness", cost_tracking="ignore_errors", **config["model"]),
    HarnessEnvironment(**config["environment"]),
    **{**config["agent"], "step_limit": int(steps)},
).run(problem)
