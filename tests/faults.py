"""Callbacks and victims that kill their own process, for the commands to import."""

import os
import signal

import pytorch_lightning as pl
from helpers import lexicon_victim


class KillAtStep(pl.Callback):
    def on_before_optimizer_step(self, trainer, module, optimizer):
        if str(trainer.global_step) == os.environ.get("KILL_AT_STEP"):
            os.kill(os.getpid(), signal.SIGKILL)


def dies_on_cue(texts):
    if any(os.environ.get("KILL_ON_TEXT", "\0") in text for text in texts):
        os.kill(os.getpid(), signal.SIGKILL)
    return lexicon_victim(texts)
