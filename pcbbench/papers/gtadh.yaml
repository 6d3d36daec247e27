# YOLOv8s with GTADH, FFPN and C2f-iRMB: Cambridge Core, product 6154BEF9167A39FA455628C28DA98553.
# We have its prose but not its table bodies, so only the values that the prose gives are here.
id: gtadh
name: GTADH
baseline: yolov8s
proposed: yolo-gtadh
images: 4158
test_share: 0.1
operations: [brightness, occlusion, noise, rotate, crop, shift, mirror]
gpu: RTX 4090 D
assumptions:
- random initial weights
- ultralytics' defaults for what the recipe leaves open
- our own augmented copies and random split, for the ablation too
- a validation part cut from training
recipe:
  stated: {epochs: 600, batch: 16, size: 640, lr: 0.01, final_lr_share: 0.01, momentum: 0.937}
  assumed:  # ultralytics' defaults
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
  kind: parts
  title: sizes of the split's parts
  columns: [images, originals, boxes]
  rows:
  - {name: train}
  - {name: val}
  - {name: test}
  - {name: all, printed: {images: 4158}}
- number: 2
  kind: ablation
  title: ablation of the three modules
  unexpanded: true
  switches: [GTADH, FFPN, iRMB]
  rows:
  - {model: yolov8s, switches: ["no", "no", "no"], printed: {map50: 96.4}}
  - {model: yolov8s-gtadh, switches: ["yes", "no", "no"]}
  - {model: yolov8s-ffpn, switches: ["no", "yes", "no"]}
  - {model: yolov8s-irmb, switches: ["no", "no", "yes"]}
  - {model: yolov8s-gtadh-ffpn, switches: ["yes", "yes", "no"]}
  - {model: yolov8s-gtadh-irmb, switches: ["yes", "no", "yes"]}
  - {model: yolov8s-ffpn-irmb, switches: ["no", "yes", "yes"]}
  - {model: yolo-gtadh, switches: ["yes", "yes", "yes"], printed: {map50: 98.5}}
- number: 3
  kind: modules
  title: parameters of the stock head and of GTADH
  columns: [stock_params, proposed_params, saving]
  rows:
  - {name: head, modules: [head, gtadh-head], printed: {saving: 60}}  # "nearly"
- number: 4
  kind: modules
  title: parameters of C2f and of C2f-iRMB
  columns: [stock_params, proposed_params, saving]
  rows:
  - {name: 64 channels, modules: [c2f-64, c2f-irmb-64]}
  - {name: 128 channels, modules: [c2f-128, c2f-irmb-128]}
  - {name: 256 channels, modules: [c2f-256, c2f-irmb-256]}
  - {name: 512 channels, modules: [c2f-512, c2f-irmb-512]}
  - {name: all, modules: [c2f, c2f-irmb], printed: {saving: 50}}  # "about"
- number: 5
  kind: comparison
  title: comparison of models
  columns: [precision, recall, map50, map50_95, f1, fps, gflops, size_mb]
  rows:
  - {model: yolov8s, printed: {precision: 98.4, recall: 94.8, map50_95: 73.9}}
  - {model: yolov5s}
  - {model: faster-rcnn, printed: {size_mb: 108}}
  - {model: eam-yolov8s, printed: {precision: 98.5, recall: 92.9, map50_95: 69.9}}
  - {model: yolov8-swin, printed: {size_mb: 66.7}}
  - {model: yolo-gtadh, printed: {precision: 99.2, recall: 96.8, map50: 98.5, map50_95: 81.2, f1: 98, size_mb: 8.9}}
claims:
- {kind: gain, where: the text on Table 2, table: 2, model: yolo-gtadh, over: [yolov8s], score: map50, points: 2.1}
- kind: gain
  where: the text on Figure 10
  table: 2
  model: yolo-gtadh
  over: [yolov8s]
  score: map50
  defect: [spur]
  points: 5.6
  between: [91.9, 96.3]
- {kind: gain, where: the conclusion, table: 2, model: yolo-gtadh, over: [yolov8s], score: map50, points: 1.3}
- {kind: gain, where: the conclusion, table: 5, model: yolo-gtadh, over: [yolov8s], score: map50_95, points: 7.3}
- {kind: smaller, where: the conclusion, table: 5, model: yolo-gtadh, than: yolov8s, percent: 60}
