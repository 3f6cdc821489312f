"""This process's place among those that torchrun or srun started."""

import os


def launcher_rank() -> tuple[int, int, int] | None:
    """The rank, the number of ranks and the local rank. Lightning is imported only if there are several."""
    # A batch script has SLURM_NTASKS too, but only srun sets the size of a step.
    step_size = int(os.environ.get("SLURM_STEP_NUM_TASKS", 1))
    has_torchrun = {"RANK", "LOCAL_RANK"} <= os.environ.keys() and int(os.environ.get("WORLD_SIZE", 1)) > 1
    if not has_torchrun and step_size < 2:
        return None
    from pytorch_lightning.plugins.environments import SLURMEnvironment, TorchElasticEnvironment

    class SlurmStep(SLURMEnvironment):
        def __init__(self) -> None:
            """Lightning's refuses `srun --ntasks`, which is a limit of training only."""

        def world_size(self) -> int:
            return step_size

    environment = TorchElasticEnvironment() if has_torchrun else SlurmStep()
    return environment.global_rank(), environment.world_size(), environment.local_rank()
