import logging

from centrolab.evaluation.jobs import Job, Workbench
from centrolab.search.worker import WorkerProcess


def test_a_message_in_a_worker_reaches_the_driver_and_spares_the_result(caplog):
    class Talkative(Job):
        def run(self, bench):
            logging.getLogger("centrolab.example").warning("%d rows", 3)
            return "done"

    worker = WorkerProcess(Workbench([]))
    try:
        assert worker.run(Talkative(0, {}), None, None) == "done"
    finally:
        worker.close()
    assert caplog.messages == ["3 rows"]
