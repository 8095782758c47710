"""A pretrained model from timm, without its classifier."""

from typing import Self

import torch
from torch import Tensor, nn

from relatum.core.errors import InputError

NEEDS_TIMM = (
    "A pretrained backbone needs timm, which cannot be imported: {}. Install relatum with its "
    "`backbone` extra, or run with `--sdm conda`."
)


class Backbone(nn.Module):
    """From pixels between 0 and 1 to the model's pooled features."""

    mean: Tensor
    sd: Tensor

    def __init__(self, folder: str) -> None:
        super().__init__()
        try:
            import timm
        except (ImportError, RuntimeError) as error:  # the latter from a mismatched torchvision
            raise InputError(NEEDS_TIMM.format(error)) from None
        self.model = timm.create_model(f"local-dir:{folder}", pretrained=True, num_classes=0)
        for name, key in (("mean", "mean"), ("sd", "std")):
            values = torch.tensor(self.model.pretrained_cfg[key]).view(-1, 1, 1)
            self.register_buffer(name, values, persistent=False)
        self.eval()

    def forward(self, images: Tensor) -> Tensor:
        return self.model((images - self.mean) / self.sd)

    def train(self, mode: bool = True) -> Self:
        """Batch normalisation keeps its pretrained statistics, as a batch has four images."""
        return super().train(False)


def build(folder: str, frozen: bool) -> nn.Module:
    """The backbone, with a linear readout unless it is frozen."""
    backbone = Backbone(folder)
    if frozen:
        return backbone
    with torch.no_grad():
        units = backbone(torch.zeros(1, 3, 224, 224)).shape[1]
    return nn.Sequential(backbone, nn.Linear(units, 1))
