"""The torch networks. Only training and the torch back end import this module.

They are plain dense convolutions with ReLU: on a CPU those run near peak speed, and lose almost nothing in 8 bits.
Every network takes bytes, shaped (batch, height, width, channels), and gives its channels last.
"""

from torch import Tensor, nn
from torch.nn import functional

Pair = int | tuple[int, int]


def conv(inputs: int, outputs: int, kernel: Pair = 3, stride: Pair = 1, padding: Pair = 1) -> nn.Sequential:
    """Convolution, batch normalisation and ReLU."""
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)
    )


def planes(pixels: Tensor) -> Tensor:
    """Bytes with channels last, as floats of about unit size with channels first."""
    return ((pixels.float() - 128.0) / 64.0).permute(0, 3, 1, 2)


def unfold(cells: Tensor, factor: int, channels: int) -> Tensor:
    """Cells that each predict a square of outputs, with channels first, as those outputs with channels last."""
    batch, _, rows, columns = cells.shape
    squares = cells.permute(0, 2, 3, 1).reshape(batch, rows, columns, factor, factor * channels)
    return squares.transpose(2, 3).reshape(batch, factor * rows, factor * columns, channels)


class Residual(nn.Module):
    """Two convolutions beside a shortcut. With `reach`, they run along one row, that many columns apart."""

    def __init__(self, width: int, reach: int = 0) -> None:
        super().__init__()
        if reach:
            first = nn.Conv2d(width, width, (1, 3), padding=(0, reach), dilation=(1, reach), bias=False)
            second = nn.Conv2d(width, width, 1, bias=False)
        else:
            first, second = (nn.Conv2d(width, width, 3, padding=1, bias=False) for _ in range(2))
        last = nn.BatchNorm2d(width)
        nn.init.constant_(last.weight, 0.3)
        self.branch = nn.Sequential(first, nn.BatchNorm2d(width), nn.ReLU(inplace=True), second, last)

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(x + self.branch(x))


class Rise(nn.Module):
    """Doubles coarse features, and mixes them with the finer ones."""

    def __init__(self, coarse: int, fine: int) -> None:
        super().__init__()
        self.narrow = conv(coarse, fine, 1, padding=0)
        self.mix = conv(fine, fine)

    def forward(self, coarse: Tensor, fine: Tensor) -> Tensor:
        mixed: Tensor = self.mix(fine + functional.interpolate(self.narrow(coarse), scale_factor=2.0))
        return mixed


class TextNet(nn.Module):
    """The detector: RGB with sides divisible by 32 to the eight channels of `geometry.py`, at stride 4.

    The decoder stops at stride 8, where each cell predicts 2x2 outputs: finer layers would cost more than they give.
    """

    def __init__(self) -> None:
        super().__init__()
        self.to8 = nn.Sequential(conv(3, 32, 6, 4, 1), conv(32, 32), conv(32, 64, stride=2), Residual(64))
        self.to16 = nn.Sequential(conv(64, 96, stride=2), Residual(96))
        self.to32 = nn.Sequential(conv(96, 128, stride=2), Residual(128), Residual(128))
        self.rise16 = Rise(128, 96)
        self.rise8 = Rise(96, 64)
        self.refine = conv(64, 64)
        self.head = nn.Conv2d(64, 2 * 2 * 8, 1)

    def forward(self, pixels: Tensor) -> Tensor:
        at8 = self.to8(planes(pixels))
        at16 = self.to16(at8)
        features = self.refine(self.rise8(self.rise16(self.to32(at16), at16), at8))
        return unfold(self.head(features), 2, 8)


class StripNet(nn.Module):
    """The reader: a grey strip, 32 high, to class logits for every fourth column."""

    def __init__(self, classes: int = 96) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            conv(1, 32, 4, 2, 1),
            conv(32, 32),
            conv(32, 64, stride=2),
            Residual(64),
            conv(64, 128, stride=(2, 1)),
            Residual(128),
            conv(128, 256, (4, 1), padding=0),
        )
        self.context = nn.Sequential(*(Residual(256, reach) for reach in (1, 2, 4, 1)))
        self.head = nn.Conv2d(256, classes, 1)

    def forward(self, pixels: Tensor) -> Tensor:
        logits: Tensor = self.head(self.context(self.shapes(planes(pixels))))
        return logits.flatten(2).transpose(1, 2)


class RestoreNet(nn.Module):
    """The restorer: RGB with sides divisible by 4 to the correction of each pixel, in grey levels."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(conv(3, 48, 8, 4, 2), Residual(48), Residual(48))
        self.head = nn.Conv2d(48, 4 * 4 * 3, 1)
        nn.init.zeros_(self.head.weight)

    def forward(self, pixels: Tensor) -> Tensor:
        return 8 * unfold(self.head(self.body(planes(pixels))), 4, 3)
