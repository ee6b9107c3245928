"""Usage: check_executors.py EVENT_LOG...

Fails unless each application's copy and OPTIMIZE tasks succeeded on both executors.
"""

import json
import sys
from collections import Counter
from pathlib import Path

# A stage's details hold the stack that submitted it.
SUBMITTERS = {
    "copy": "io.deltalayout.spark.internal.write.FileMover.",
    "OPTIMIZE": "io.deltalayout.spark.internal.write.TableWriter.run",
}


def check(log: Path) -> None:
    events = [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]
    stages = [event["Stage Info"] for event in events if event["Event"] == "SparkListenerStageCompleted"]
    tasks = [event for event in events if event["Event"] == "SparkListenerTaskEnd"]
    for work, submitter in SUBMITTERS.items():
        stage_ids = {stage["Stage ID"] for stage in stages if submitter in stage["Details"]}
        by_executor = Counter(
            task["Task Info"]["Executor ID"]
            for task in tasks
            if task["Stage ID"] in stage_ids and task["Task End Reason"]["Reason"] == "Success"
        )
        print(f"{log.name}: {work} tasks by executor: {dict(sorted(by_executor.items()))}")
        if by_executor.keys() != {"0", "1"}:
            sys.exit(f"{work} did not run on both executors.")


for name in sys.argv[1:]:
    check(Path(name))
