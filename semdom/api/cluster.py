"""Who starts a training's processes: torchrun, srun, or the training itself."""

import os

from pytorch_lightning.plugins.environments import LightningEnvironment, SLURMEnvironment, TorchElasticEnvironment


class OneTaskPerNode(LightningEnvironment):
    """SLURM gave each node one process, which starts the others. Lightning would wait for SLURM to start them."""

    def __init__(self, nodes: int) -> None:
        super().__init__()
        self.slurm = SLURMEnvironment(auto_requeue=False) if nodes > 1 else None

    @property
    def main_address(self) -> str:
        return self.slurm.main_address if self.slurm else super().main_address

    @property
    def main_port(self) -> int:
        return self.slurm.main_port if self.slurm else super().main_port

    def node_rank(self) -> int:
        return self.slurm.node_rank() if self.slurm else 0


def launched_processes() -> int:
    """How many copies of this command a launcher started. A batch script is one, however many tasks its job has."""
    return int(os.environ.get("WORLD_SIZE" if TorchElasticEnvironment.detect() else "SLURM_STEP_NUM_TASKS", 1))


def launched_layout() -> tuple[int, int]:
    """The copies on each node, and the number of nodes."""
    count = launched_processes()
    if TorchElasticEnvironment.detect():
        per_node = int(os.environ["LOCAL_WORLD_SIZE"])
    else:
        per_node = count // int(os.environ.get("SLURM_STEP_NUM_NODES", 1))
    return per_node, count // per_node


def cluster_plugins(nodes: int) -> list[LightningEnvironment]:
    """Empty where Lightning's own choice of environment is right."""
    by_slurm = "SLURM_NTASKS" in os.environ and not TorchElasticEnvironment.detect()
    return [OneTaskPerNode(nodes)] if by_slurm and launched_processes() <= nodes else []
