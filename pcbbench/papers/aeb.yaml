# "YOLO-AEB: PCB Surface Defect Detection Based on Adaptive Multi-Branch Attention and Efficient Atrous Spatial
# Pyramid Pooling", Computers 14(12), article 543. It gives no model scales; we use the smallest.
id: aeb
name: YOLO-AEB
baseline: yolov10n
proposed: yolo-aeb
images: 4158
test_share: 0.2
operations: [shift, mirror, noise, rotate]
gpu: RTX 4060
assumptions:
- the smallest scale of each model
- random initial weights
- ultralytics' defaults for what the recipe leaves open
- our own augmented copies and random split, and DeepPCB's official one
- a validation part cut from training
recipe:
  stated: {epochs: 300, batch: 8, size: 640, lr: 0.01}
  assumed:  # SGD, with ultralytics' defaults
    final_lr_share: 0.01
    momentum: 0.937
    nominal_batch: 64
    weight_decay: 0.0005
    warmup_epochs: 3
    warmup_momentum: 0.8
    warmup_bias_lr: 0.1
    epochs_without_mosaic: 10
    translate: 0.1
    scale: 0.5
    hsv: [0.015, 0.7, 0.4]
    flip: 0.5
tables:
- number: 1
  kind: classes
  title: scores by defect class
  columns: [precision, recall, map50, map50_95, f1]
  rows:
  - name: Missing hole
    model: yolo-aeb
    defect: [missing_hole]
    printed: {precision: 99.2, recall: 99.8, map50: 99.4, f1: 99.4}
  - name: Mouse bite
    model: yolo-aeb
    defect: [mouse_bite, mousebite]
    printed: {precision: 97.5, recall: 86.6, map50: 94.2, f1: 91.7}
  - name: Open circuit
    model: yolo-aeb
    defect: [open_circuit, open]
    printed: {precision: 97.6, recall: 89.9, map50: 96.3, f1: 93.6}
  - name: Short circuit
    model: yolo-aeb
    defect: [short]
    printed: {precision: 98.9, recall: 98.7, map50: 99.4, f1: 98.7}
  - name: Spur
    model: yolo-aeb
    defect: [spur]
    printed: {precision: 97.7, recall: 88.6, map50: 93.5, f1: 92.9}
  - name: Spurious copper
    model: yolo-aeb
    defect: [spurious_copper, copper]
    printed: {precision: 98.0, recall: 96.9, map50: 99.1, f1: 97.4}
  - name: All
    model: yolo-aeb
    printed: {precision: 98.2, recall: 93.4, map50: 97.0, f1: 95.7}
- number: 2
  kind: comparison
  title: comparison of models
  rows:
  - {model: faster-rcnn, printed: {precision: 61.4, recall: 75.6, map50: 76.1, f1: 67.8, fps: 48.19}}
  - {model: hat-yolov8, printed: {precision: 96.0, recall: 92.6, map50: 91.3, f1: 94.2, fps: 73.31}}
  - {model: yolo-bfrv, printed: {precision: 96.8, recall: 92.3, map50: 96.8, f1: 94.5, fps: 57.94}}
  - {model: yolov8-dee, printed: {precision: 96.6, recall: 93.2, map50: 95.6, f1: 94.9, fps: 75.43}}
  - {model: mobilevit-yolo, printed: {precision: 87.6, recall: 88.4, map50: 87.3, f1: 87.9, fps: 61.56}}
  - {model: rt-detr, printed: {precision: 93.3, recall: 93.5, map50: 93.1, f1: 93.4, fps: 44.61}}
  - {model: yolov5n, printed: {precision: 86.2, recall: 81.8, map50: 87.2, f1: 83.9, fps: 66.82}}
  - {model: yolov6n, printed: {precision: 86.5, recall: 77.2, map50: 86.7, f1: 81.6, fps: 78.23}}
  - {model: yolov7-tiny, printed: {precision: 85.1, recall: 77.8, map50: 78.3, f1: 81.3, fps: 101.79}}
  - {model: yolov8n, printed: {precision: 87.1, recall: 85.4, map50: 88.6, f1: 86.2, fps: 99.85}}
  - {model: yolov10n, printed: {precision: 92.3, recall: 85.2, map50: 91.2, f1: 88.6, fps: 93.89}}
  - {model: yolo11n, printed: {precision: 91.8, recall: 87.9, map50: 89.9, f1: 90.3, fps: 105.78}}
  - {model: yolo12n, printed: {precision: 91.5, recall: 88.7, map50: 90.1, f1: 90.1, fps: 90.99}}
  - {model: yolo-aeb, printed: {precision: 98.2, recall: 93.4, map50: 97.0, f1: 95.7, fps: 91.32}}
- number: 3
  kind: comparison
  title: comparison of models
  dataset: deeppcb
  rows:
  - {model: hat-yolov8, printed: {precision: 96.3, recall: 93.0, map50: 97.7, f1: 94.6}}
  - {model: yolov8-dee, printed: {precision: 95.4, recall: 94.8, map50: 93.5, f1: 95.1}}
  - {model: yolo-bfrv, printed: {precision: 96.7, recall: 95.4, map50: 96.2, f1: 96.0}}
  - {model: mobilevit-yolo, printed: {precision: 93.4, recall: 84.2, map50: 85.3, f1: 88.5}}
  - {model: rt-detr, printed: {precision: 97.2, recall: 96.6, map50: 98.5, f1: 96.9}}
  - {model: yolov5n, printed: {precision: 92.3, recall: 76.3, map50: 76.4, f1: 83.5}}
  - {model: yolov8n, printed: {precision: 93.3, recall: 93.5, map50: 93.1, f1: 93.4}}
  - {model: yolov10n, printed: {precision: 95.5, recall: 95.4, map50: 95.6, f1: 95.4}}
  - {model: yolo11n, printed: {precision: 94.3, recall: 90.0, map50: 87.7, f1: 92.1}}
  - {model: yolo12n, printed: {precision: 94.8, recall: 97.1, map50: 90.3, f1: 95.9}}
  - {model: yolo-aeb, printed: {precision: 97.5, recall: 97.5, map50: 99.0, f1: 97.5}}
- number: 4
  kind: ablation
  title: ablation of the three modules
  switches: [AMBA, EASPP, BiFPN]
  for_figures: [yolov10n-aspf]
  rows:
  - model: yolov10n
    switches: ["no", "no", "no"]
    printed: {precision: 92.3, recall: 85.2, map50: 91.2, f1: 88.6}
  - model: yolov10n-amba
    switches: ["yes", "no", "no"]
    printed: {precision: 93.3, recall: 86.0, map50: 91.7, f1: 89.5}
  - model: yolov10n-easpp
    switches: ["no", "yes", "no"]
    printed: {precision: 93.8, recall: 85.7, map50: 91.7, f1: 89.6}
  - model: yolov10n-bifpn
    switches: ["no", "no", "yes"]
    printed: {precision: 94.5, recall: 85.8, map50: 92.3, f1: 89.9}
  - model: yolov10n-amba-easpp
    switches: ["yes", "yes", "no"]
    printed: {precision: 92.4, recall: 84.5, map50: 90.5, f1: 88.3}
  - model: yolov10n-amba-bifpn
    switches: ["yes", "no", "yes"]
    printed: {precision: 94.7, recall: 85.4, map50: 90.7, f1: 89.8}
  - model: yolov10n-easpp-bifpn
    switches: ["no", "yes", "yes"]
    printed: {precision: 94.1, recall: 83.4, map50: 91.6, f1: 88.4}
  - model: yolo-aeb
    switches: ["yes", "yes", "yes"]
    printed: {precision: 98.2, recall: 93.4, map50: 97.0, f1: 95.7}
- number: 5
  kind: ablation
  title: fixed and adaptive branch weights
  switches: [alpha, beta, gamma]
  rows:
  - model: yolo-aeb-100
    switches: ["1", "0", "0"]
    printed: {precision: 88.7, recall: 79.5, map50: 87.2, f1: 83.8}
  - model: yolo-aeb-010
    switches: ["0", "1", "0"]
    printed: {precision: 85.8, recall: 83.5, map50: 88.5, f1: 84.6}
  - model: yolo-aeb-001
    switches: ["0", "0", "1"]
    printed: {precision: 88.2, recall: 79.6, map50: 88.1, f1: 83.7}
  - model: yolo-aeb-110
    switches: ["1/2", "1/2", "0"]
    printed: {precision: 90.8, recall: 82.9, map50: 90.1, f1: 86.7}
  - model: yolo-aeb-101
    switches: ["1/2", "0", "1/2"]
    printed: {precision: 91.6, recall: 80.0, map50: 89.7, f1: 85.4}
  - model: yolo-aeb-011
    switches: ["0", "1/2", "1/2"]
    printed: {precision: 90.5, recall: 82.3, map50: 89.8, f1: 86.2}
  - model: yolo-aeb-111
    switches: ["1/3", "1/3", "1/3"]
    printed: {precision: 94.1, recall: 84.3, map50: 91.5, f1: 88.9}
  - model: yolo-aeb
    switches: ["adaptive", "adaptive", "adaptive"]
    printed: {precision: 98.2, recall: 93.4, map50: 97.0, f1: 95.7}
claims:
- {kind: gain, where: the abstract, table: 2, model: yolo-aeb, over: [yolov10n], score: map50, points: 5.8}
- {kind: gain, where: the abstract, table: 2, model: yolo-aeb, over: [yolov10n], score: f1, points: 7.1}
- kind: gain
  where: the text on Table 2
  table: 2
  model: yolo-aeb
  over: [yolov5n, yolov6n, yolov7-tiny, yolov8n, yolov10n]
  score: map50
  points: 5.8
  up_to: 9.8
- {kind: speed, where: the text on Table 2, table: 2, model: yolo-aeb, fps: 60}
- {kind: cumulative, where: the text on Table 4, table: 4, score: map50}
- {kind: gain, where: the text on Table 5, table: 5, model: yolo-aeb, over: [yolo-aeb-111], score: f1, points: 5.5}
- {kind: gain, where: the text on Table 5, table: 5, model: yolo-aeb, over: [yolo-aeb-111], score: map50, points: 6.8}
