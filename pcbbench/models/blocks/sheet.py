"""Laying small images side by side, for a decoder whose boxes are shares of what it is given.

Alone, a crop of 64 px would show it a defect ten times as large as the whole image does.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

SIDE = 640  # px, unless the image is larger
COARSEST = 32  # px to a cell of the last level


def sheet_size(height: int, width: int) -> tuple[int, int]:
    return max(height, SIDE), max(width, SIDE)


def places(count: int, height: int, width: int) -> list[tuple[int, int, int]]:
    """Each image's sheet, top and left in px. They spread out, so that every part of a sheet is learnt."""
    tops, lefts = _starts(height), _starts(width)
    sheets = math.ceil(count / (len(tops) * len(lefts)))
    slots = [(sheet, top, left) for sheet in range(sheets) for top in tops for left in lefts]
    return [slots[index * len(slots) // count] for index in range(count)]


def blank_cells(images: Tensor, stride: int) -> Tensor:
    """(cells,) of one level, row by row: whether it lies beside an image that has the corner of its sheet."""
    height, width = map(int, images.shape[2:])
    tops, lefts = (torch.arange(0, side, stride, device=images.device) for side in sheet_size(height, width))
    return ((tops[:, None] >= height) | (lefts >= width)).flatten()


def _starts(length: int) -> list[int]:
    count = max(SIDE // length, 1)
    return [(SIDE - length) * index // max(count - 1, 1) // COARSEST * COARSEST for index in range(count)]


class OnSheets(nn.Module):
    """Takes one level's features. Outside training, each image has the corner of a sheet of its own.

    The result is fp32, since anchors and boxes take its dtype. In bf16 they would step by 1/256 of the sheet.
    """

    def __init__(self, stride: int) -> None:
        super().__init__()
        self.stride = stride

    def forward(self, x: Tensor) -> Tensor:
        count, channels, rows, columns = x.shape
        size = int(rows) * self.stride, int(columns) * self.stride
        sheet_rows, sheet_columns = (side // self.stride for side in sheet_size(*size))
        if not self.training:
            return pad(x.float(), (0, sheet_columns - columns, 0, sheet_rows - rows))
        sheet, top, left = torch.tensor(places(count, *size), device=x.device).T[..., None, None]
        row = top // self.stride + torch.arange(rows, device=x.device)[:, None]
        column = left // self.stride + torch.arange(columns, device=x.device)
        sheets = torch.zeros(int(sheet.max()) + 1, sheet_rows, sheet_columns, channels, device=x.device)
        sheets[sheet, row, column] = x.float().permute(0, 2, 3, 1)
        return sheets.permute(0, 3, 1, 2)
