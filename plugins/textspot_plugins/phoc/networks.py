"""The network behind all three word-spotting methods."""

import torch
from torch import Tensor, nn

from textspot_plugins.fcn.networks import Residual, StripNet, conv, planes
from textspot_plugins.phoc.encoding import CLASSES, PHOC_SIZE, ROWS

_WAVES = 8


class CharacterNet(nn.Module):
    """The reader's backbone with three heads. A grey patch, 32 high, gives one row of numbers.

    They are the logits of the Soft-PHOC and strong label maps, (ROWS, width / 4, 2, CLASSES), then the PHOC's.
    """

    def __init__(self) -> None:
        super().__init__()
        backbone = StripNet()
        self.shapes, self.context = backbone.shapes, backbone.context
        self.ink = nn.Conv2d(256, 1, 1)
        self.place = nn.Conv2d(_WAVES, 256, 1)
        self.word = nn.Sequential(conv(256, 256, 1, padding=0), Residual(256, 3), Residual(256, 9))
        self.whole = nn.Conv2d(256, 256, 1)
        self.mix = conv(256, 256, 1, padding=0)
        self.local = conv(64, 32)
        self.extent = nn.Conv2d(32, 2, 3, padding=1)
        self.head = nn.Conv2d(256, 2 * CLASSES + PHOC_SIZE, 1)
        with torch.no_grad():
            assert self.head.bias is not None
            self.head.bias[2 * CLASSES :] = -5  # Few of a PHOC's bits are set.

    def forward(self, pixels: Tensor) -> Tensor:
        near = self.shapes[:4](planes(pixels))
        columns = self.context(self.shapes[4:](near))
        # How far into the word each column is, counted in characters: the pyramids are defined in those terms.
        ink = self.ink(columns).float().sigmoid()
        share = (ink.cumsum(3) - ink / 2) / (ink.sum(3, keepdim=True) + 0.001)
        waves = torch.cos(torch.pi * share * torch.arange(1, _WAVES + 1, device=pixels.device).view(1, -1, 1, 1))
        word = self.word(columns + self.place(waves))
        logits = self.head(self.mix(word + self.whole(word.amax(3, keepdim=True)))).permute(0, 2, 3, 1)
        # Which character it is comes from its column. Whether a cell is on the word at all also depends on its row.
        classes = logits[..., : 2 * CLASSES].reshape(pixels.shape[0], 1, -1, 2, CLASSES)
        background = classes[..., :1] + self.extent(self.local(near)).permute(0, 2, 3, 1)[..., None]
        maps = torch.cat([background, classes[..., 1:].expand(-1, ROWS, -1, -1, -1)], dim=-1)
        return torch.cat([maps.flatten(1), logits[:, 0, :, 2 * CLASSES :].amax(1)], dim=1)
