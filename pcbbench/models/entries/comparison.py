"""The models that the two papers compare with."""

from pcbbench.models.model import Model

EMA = "EMA has the 32 groups of its own paper."
YOLOV7 = "Wang, Bochkovskiy and Liao, CVPR 2023"
YOLOV7_CHOICES = (
    "The anchors are the published ones; they are not refitted to the data.",
    "The OTA assignment and the loss are written from memory of the authors' method, and not compared with their code.",
    "A candidate that several boxes propose counts once. The class loss applies even with a single class.",
    "NMS uses IoU 0.7, like the other YOLOs here.",
)

MODELS = (
    Model(
        "hat-yolov8",
        "hat",
        "reconstructed",
        "named in the YOLO-AEB paper; its own paper was not found",
        38.0,
        choices=(
            "The scale is s, as in the one abstract that may be its source. That abstract's GELAN is left out.",
            "HAT is read as the Hybrid Attention Transformer, though the YOLO-AEB paper calls it hierarchical.",
            "Two of its blocks, with plain and shifted windows, follow SPPF. There is no overlapping cross-attention.",
            "Windows are 16 x 16 and heads 32 wide.",
            "A map is padded with zeros to whole windows, unless it is smaller than one: then the window shrinks.",
        ),
    ),
    Model(
        "yolo-bfrv",
        "bfrv",
        "reconstructed",
        "Liu et al., Sensors 24(18):6055, 2024 (abstract only)",
        9.0,
        choices=(
            "The backbone is timm's FasterNet-T0, the smallest, followed by SPPF.",
            "BiFPN makes one pass at width 64, with a 3 x 3 convolution in each node.",
            "The head is YOLOv8's, with a 1 x 1 branch beside each 3 x 3 convolution until it is fused.",
            "The varifocal loss (α 0.75, γ 2) replaces the class term, at the same gain.",
            "The source implies about 5 GFLOPs, which is less than FasterNet-T0 alone.",
        ),
    ),
    Model(
        "yolov8-dee",
        "dee",
        "reconstructed",
        "Yi et al., PeerJ Computer Science 10:e2548, 2024 (abstract only)",
        154,
        choices=(
            "The scale is l, as its source states.",
            "The backbone's four strided convolutions after the stem are the depthwise separable ones.",
            "One EMA follows each of the neck's three outputs.",
            EMA,
            "EIoU replaces CIoU in the box term, at the same gain. The assignment still uses CIoU.",
        ),
    ),
    Model(
        "mobilevit-yolo",
        "mobilevit",
        "reconstructed",
        "probably Liu, Liu and Jiang, Optoelectronics Letters 2025(8) (abstract only)",
        15.3,
        choices=(
            "The backbone is timm's MobileViT-XXS, with its last expansion to 320 channels.",
            "CBAM follows each of its three outputs. SPPF, the neck and the head are YOLOv8n's.",
            "The source's new box loss was not found, so the loss is YOLOv8's.",
            "The new multi-scale fusion that the YOLO-AEB paper mentions is not described, and is left out.",
        ),
    ),
    Model(
        "yolov7-tiny",
        "yolov7",
        "reimplemented",
        YOLOV7,
        13.1,
        {"tiny": True},
        (*YOLOV7_CHOICES, "The gains (box 0.05, objectness 1.0, class 0.5) are recalled from the authors' settings."),
    ),
    Model("yolov7", "yolov7", "reimplemented", YOLOV7, 103, {"tiny": False}, YOLOV7_CHOICES),
    Model(
        "eam-yolov8s",
        "eam",
        "reconstructed",
        "named in the GTADH paper; no definition was found",
        28.5,
        choices=("EAM is read as a misspelling of EMA, efficient multi-scale attention. One follows SPPF.", EMA),
    ),
    Model(
        "yolov8-swin",
        "swin",
        "reconstructed",
        "named in the GTADH paper",
        92.8,
        choices=(
            "torchvision's Swin-T replaces the whole backbone, with a LayerNorm on each output.",
            "SPPF, the neck and the head are YOLOv8s's: that gives 66.2 MiB in fp16, and the paper prints 66.7 MB.",
            "There is no stochastic depth.",
        ),
    ),
    Model(
        "faster-rcnn",
        "faster_rcnn",
        "reconstructed",
        "Ren et al., 2015, from torchvision's parts",
        222.7,
        choices=(
            "Neither paper names its variant. ResNet-50 without a pyramid has the 108 MB that the GTADH paper prints.",
            "That size is of fp32 weights; ours is of fp16 weights, as for every model.",
            "Anchors are 16, 32 and 64 px, to fit defects. The usual 128 to 512 px may explain the papers' low scores.",
            "Regions are pooled by RoI align to 7 x 7 cells, not 14 x 14, which cuts their cost to a third.",
            "Training samples 128 regions an image, and one for each 512 pixels of a crop smaller than 256 px.",
            "Images are not resized, BatchNorm is not frozen, and 300 proposals are classified.",
        ),
    ),
    Model(
        "rt-detr",
        "rtdetr",
        "upstream",
        "ultralytics",
        105.4,
        choices=(
            "The YOLO-AEB paper gives no scale: this is RT-DETR-L, the smallest that ultralytics ships.",
            "Its boxes are shares of the image, so a smaller image's features are padded to 640 px for the decoder.",
            "In training, those of several crops share such a sheet, and its 300 queries.",
        ),
    ),
)
