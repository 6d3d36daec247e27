id: mine
name: My paper
tables:
- number: 1
  kind: comparison
  title: AMBA in YOLOv8n
  dataset: deeppcb
  rows:
  - {model: yolov8n}
  - {model: "my_net.py:build"}
