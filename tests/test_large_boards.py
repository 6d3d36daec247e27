"""Tiles, templates and the figures for a line."""

import cv2
import numpy as np
import pytest
from simulation import simulated_images, simulated_run

from pcbbench.data.template import with_template
from pcbbench.evaluation.line import line_figures, threshold_for
from pcbbench.training.tiles import predict_tiled


def blobs(tile):
    """A perfect detector of bright rectangles, whose class is their brightness."""
    assert max(tile.shape) <= 640
    boxes = cv2.connectedComponentsWithStats(np.ascontiguousarray(tile[..., 0]))[2][1:]
    return np.array([[x, y, x + w, y + h, 0.5 + area / 1e7, tile[y, x, 0]] for x, y, w, h, area in boxes]).reshape(
        -1, 6
    )


@pytest.mark.parametrize("seed", range(8))
def test_tiles_find_each_defect_once_and_whole(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(500, 2600, 2)
    board, boxes = np.zeros((height, width, 1), np.uint8), []
    for side in [700, 300, 300, *[120] * 10, *[30] * 150]:
        w, h = np.minimum(rng.integers(side // 3, side, 2), (width - 1, height - 1))
        x, y, label = rng.integers(width - w), rng.integers(height - h), rng.integers(1, 3)
        if not board[max(y - 2, 0) : y + h + 2, max(x - 2, 0) : x + w + 2].any():
            board[y : y + h, x : x + w] = label
            boxes.append([x, y, x + w, y + h, label])
    assert sorted(predict_tiled(board, 640, blobs)[:, [0, 1, 2, 3, 5]].tolist()) == sorted(boxes)


@pytest.mark.parametrize("shift, angle, gain", [((0, 0), 0, 1), ((3, -3), 0, 0.7), ((25, 11), 1, 1.1)])
def test_only_the_defect_differs_from_a_moved_and_relit_template(shift, angle, gain):
    rng, board = np.random.default_rng(0), np.full((800, 1000, 3), 40, np.uint8)
    for start, end in rng.integers(800, size=(60, 2, 2)).tolist():
        cv2.line(board, start, end, (180, 200, 160), 9, cv2.LINE_AA)
    matrix = cv2.getRotationMatrix2D((500, 400), angle, 1) + np.array([[0, 0, shift[0]], [0, 0, shift[1]]])
    template = cv2.convertScaleAbs(
        cv2.warpAffine(board, matrix, (1000, 800), borderMode=cv2.BORDER_REPLICATE), alpha=gain
    )
    board[400:420, 500:520] = 240 - board[400:420, 500:520]
    difference = with_template(board, template, 1000)[..., 2]
    assert difference[400:420, 500:520].mean() > 100
    difference[400:420, 500:520] = 0
    assert difference[50:-50, 50:-50].max() < 70


def test_a_blank_template_is_no_error():
    blank = np.zeros((64, 64, 1), np.uint8)
    assert not with_template(blank, blank, 640).any()


def test_the_line_threshold_is_the_highest_that_gives_the_recall_on_validation():
    rng = np.random.default_rng(0)
    validation, test = (simulated_run(rng, simulated_images(rng, 200)) for _ in range(2))
    threshold, reached = threshold_for(validation, 0.9)
    assert reached >= 0.9 > (validation.hit[validation.score > threshold, 0]).sum() / validation.defects.sum()
    figures, made = line_figures(validation, test, 0.9), test.score >= threshold
    assert figures.misses == test.defects.sum() - test.hit[made, 0].sum() > 0
    assert figures.false_calls_per_board == (~test.hit[made, 0]).sum() / 200
    assert threshold_for(validation, 1)[1] == validation.hit[:, 0].sum() / validation.defects.sum() < 1
