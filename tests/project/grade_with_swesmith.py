"""Has SWE-smith's own parser and grader judge each row of an export, with its bug and with the right fix.

The arguments are the project's folder and the exported file.
"""

import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from swesmith.constants import TEST_OUTPUT_END, TEST_OUTPUT_START
from swesmith.harness.grading import KEY_PREDICTION, get_eval_report
from swesmith.profiles import registry
from swesmith.profiles.python import PythonProfile

project, export = sys.argv[1:]
rows = [json.loads(line) for line in Path(export).read_text().splitlines()]


@dataclass
class Profile(PythonProfile):
    @property
    def repo_name(self):
        return rows[0]["repo"]


registry.register_profile(Profile)


def is_resolved(row, copy):
    # The command starts by activating the environment of their image.
    command = shlex.split(Profile().get_test_cmd(row)[0].split(";")[-1])
    output = subprocess.run([sys.executable, "-B", "-m", *command], cwd=copy, capture_output=True, text=True).stdout
    log = copy.parent / "log"
    log.write_text(f"+ : '{TEST_OUTPUT_START}'\n{output}\n+ : '{TEST_OUTPUT_END}'\n")
    return get_eval_report({KEY_PREDICTION: "a patch"}, row, str(log))["resolved"]


for row in rows:
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(project, Path(scratch, "project"))
        assert is_resolved(row, copy), row
        subprocess.run(["git", "apply", "-"], input=row["patch"].encode(), cwd=copy, check=True)
        assert not is_resolved(row, copy), row
print(len(rows), "rows are resolved by the fix alone")
