# Models that neither paper has, beside the first paper's pair. It shares that paper's splits, and so its runs.
id: extra
name: Extra
baseline: yolov10n
proposed: yolo-ref
operations: [shift, mirror, noise, rotate]
tables:
- number: 1
  kind: comparison
  title: models beyond the papers
  dataset: deeppcb
  rows: [{model: yolov10n}, {model: yolo-aeb}, {model: yolo26n}, {model: difference}, {model: yolo-ref}]
