"""A callback and a victim for the commands to import. FAULT="WHAT@WHEN" sets off a fault in their own process."""

import os
import random
import resource
import signal
import subprocess
import threading
import time

import pytorch_lightning as pl
from helpers import lexicon_victim

WHAT, _, WHEN = os.environ.get("FAULT", "@never").partition("@")


def set_off():
    if WHAT == "full-disk":
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
    elif WHAT == "kill-soon":
        threading.Timer(random.Random(WHEN).uniform(0, 0.05), os.kill, (os.getpid(), signal.SIGKILL)).start()
    elif WHAT == "slurm-warning":
        if not int(os.environ.get("SLURM_RESTART_COUNT", 0)):
            # The signal reaches scancel too, so its exit code says nothing.
            subprocess.run(["scancel", "--signal=USR1", os.environ["SLURM_JOB_ID"]], check=False)
            time.sleep(2)
    else:
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs ignore it
        os.kill(os.getpid(), signal.Signals[WHAT])


class AtStep(pl.Callback):
    def on_before_optimizer_step(self, trainer, module, optimizer):
        if str(trainer.global_step) == WHEN:
            set_off()


def victim(texts):
    if f"a film, number {WHEN}" in texts:
        set_off()
    return lexicon_victim(texts)
