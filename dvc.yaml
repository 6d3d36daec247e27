# Written by `pcbbench run-all`, which replaces it. `dvc repro` runs the same plan.
# fetch > prepare > train > evaluate > measure > tables, figures
# DVC starts from the first stage here, so each run is scored as soon as it is trained.
stages:
  evaluate:
    foreach: &id001
    - quick-deeppcb-published-aeb-yolov10n-s0
    - quick-deeppcb-published-aeb-yolo-aeb-s0
    - quick-hripcb-by-board-aeb-yolov10n-s0
    - quick-hripcb-by-board-aeb-yolo-aeb-s0
    - quick-hripcb-by-board-gtadh-yolov8s-s0
    - quick-hripcb-by-board-gtadh-yolo-gtadh-s0
    - quick-deeppcb-published-aeb-yolo11n-s0
    - quick-deeppcb-published-aeb-yolov5n-s0
    - quick-deeppcb-published-aeb-yolo12n-s0
    - quick-deeppcb-published-aeb-yolov8n-s0
    - quick-deeppcb-published-aeb-yolo-bfrv-s0
    - quick-deeppcb-published-aeb-mobilevit-yolo-s0
    - quick-deeppcb-published-aeb-hat-yolov8-s0
    - quick-deeppcb-published-aeb-rt-detr-s0
    - quick-deeppcb-published-aeb-yolov8-dee-s0
    - quick-deeppcb-published-extra-difference-s0
    - quick-deeppcb-published-extra-yolo-ref-s0
    - quick-deeppcb-published-extra-yolo26n-s0
    - quick-deeppcb-published-extra-yolov10n-s0
    - quick-deeppcb-published-extra-yolo-aeb-s0
    - quick-hripcb-by-board-aeb-yolo11n-s0
    - quick-hripcb-by-board-aeb-yolov10n-amba-s0
    - quick-hripcb-by-board-aeb-yolov10n-bifpn-s0
    - quick-hripcb-by-board-aeb-yolov10n-amba-bifpn-s0
    - quick-hripcb-by-board-aeb-yolov5n-s0
    - quick-hripcb-by-board-aeb-yolo12n-s0
    - quick-hripcb-by-board-aeb-yolov8n-s0
    - quick-hripcb-by-board-aeb-yolov10n-easpp-s0
    - quick-hripcb-by-board-aeb-yolov10n-amba-easpp-s0
    - quick-hripcb-by-board-aeb-yolov10n-aspf-s0
    - quick-hripcb-by-board-aeb-yolo-bfrv-s0
    - quick-hripcb-by-board-aeb-yolov10n-easpp-bifpn-s0
    - quick-hripcb-by-board-aeb-yolo-aeb-100-s0
    - quick-hripcb-by-board-aeb-yolo-aeb-010-s0
    - quick-hripcb-by-board-aeb-yolo-aeb-001-s0
    - quick-hripcb-by-board-aeb-yolo-aeb-110-s0
    - quick-hripcb-by-board-aeb-yolo-aeb-101-s0
    - quick-hripcb-by-board-aeb-yolo-aeb-011-s0
    - quick-hripcb-by-board-aeb-yolo-aeb-111-s0
    - quick-hripcb-by-board-aeb-yolov6n-s0
    - quick-hripcb-by-board-aeb-yolov7-tiny-s0
    - quick-hripcb-by-board-aeb-mobilevit-yolo-s0
    - quick-hripcb-by-board-aeb-hat-yolov8-s0
    - quick-hripcb-by-board-aeb-rt-detr-s0
    - quick-hripcb-by-board-aeb-yolov8-dee-s0
    - quick-hripcb-by-board-aeb-faster-rcnn-s0
    - quick-hripcb-by-board-gtadh-yolov5s-s0
    - quick-hripcb-by-board-gtadh-yolov8s-irmb-s0
    - quick-hripcb-by-board-gtadh-eam-yolov8s-s0
    - quick-hripcb-by-board-gtadh-yolov8s-gtadh-irmb-s0
    - quick-hripcb-by-board-gtadh-yolov8s-gtadh-s0
    - quick-hripcb-by-board-gtadh-yolov8s-ffpn-irmb-s0
    - quick-hripcb-by-board-gtadh-yolov8s-ffpn-s0
    - quick-hripcb-by-board-gtadh-yolov8-swin-s0
    - quick-hripcb-by-board-gtadh-yolov8s-gtadh-ffpn-s0
    - quick-hripcb-by-board-gtadh-faster-rcnn-s0
    do:
      cmd: pcbbench stage evaluate ${item}
      deps:
      - store/index/trained/${item}.json
      - pcbbench/evaluation
      metrics:
      - store/index/scored/${item}.json:
          cache: false
  train:
    foreach: *id001
    do:
      cmd: pcbbench stage train ${item}
      deps:
      - store/index/jobs/${item}.json
      outs:
      - store/index/trained/${item}.json:
          cache: false
  fetch:
    foreach:
    - deeppcb
    - hripcb
    do:
      cmd: pcbbench stage fetch ${item}
      deps:
      - pcbbench/data/sources/checksums.csv
      - pcbbench/data/boards
      outs:
      - store/datasets/${item}/dataset.json:
          cache: false
          persist: true
  prepare-quick-deeppcb-published-aeb:
    cmd: pcbbench stage prepare quick 1 deeppcb published aeb --seeds 1 --model yolov10n --model yolo-aeb --model yolo11n --model yolov5n --model yolo12n --model yolov8n --model yolo-bfrv --model mobilevit-yolo --model hat-yolov8 --model rt-detr --model yolov8-dee
    deps:
    - store/datasets/deeppcb/dataset.json
    - pcbbench
    outs:
    - store/index/prepared/quick-deeppcb-published-aeb.json:
        cache: false
        persist: true
    - results/quick/deeppcb-published/aeb/contact-sheet.jpg:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-yolov10n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-yolo-aeb-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-yolo11n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-yolov5n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-yolo12n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-yolov8n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-yolo-bfrv-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-mobilevit-yolo-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-hat-yolov8-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-rt-detr-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-aeb-yolov8-dee-s0.json:
        cache: false
        persist: true
  prepare-quick-deeppcb-published-extra:
    cmd: pcbbench stage prepare quick 1 deeppcb published extra --seeds 1 --model difference --model yolo-ref --model yolo26n --model yolov10n --model yolo-aeb
    deps:
    - store/datasets/deeppcb/dataset.json
    - pcbbench
    outs:
    - store/index/prepared/quick-deeppcb-published-extra.json:
        cache: false
        persist: true
    - results/quick/deeppcb-published/extra/contact-sheet.jpg:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-extra-difference-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-extra-yolo-ref-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-extra-yolo26n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-extra-yolov10n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-deeppcb-published-extra-yolo-aeb-s0.json:
        cache: false
        persist: true
  prepare-quick-hripcb-by-board-aeb:
    cmd: pcbbench stage prepare quick 1 hripcb by-board aeb --seeds 1 --model yolov10n --model yolo-aeb --model yolo11n --model yolov10n-amba --model yolov10n-bifpn --model yolov10n-amba-bifpn --model yolov5n --model yolo12n --model yolov8n --model yolov10n-easpp --model yolov10n-amba-easpp --model yolov10n-aspf --model yolo-bfrv --model yolov10n-easpp-bifpn --model yolo-aeb-100 --model yolo-aeb-010 --model yolo-aeb-001 --model yolo-aeb-110 --model yolo-aeb-101 --model yolo-aeb-011 --model yolo-aeb-111 --model yolov6n --model yolov7-tiny --model mobilevit-yolo --model hat-yolov8 --model rt-detr --model yolov8-dee --model faster-rcnn
    deps:
    - store/datasets/hripcb/dataset.json
    - pcbbench
    outs:
    - store/index/prepared/quick-hripcb-by-board-aeb.json:
        cache: false
        persist: true
    - results/quick/hripcb-by-board/aeb/contact-sheet.jpg:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov10n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo-aeb-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo11n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov10n-amba-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov10n-bifpn-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov10n-amba-bifpn-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov5n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo12n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov8n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov10n-easpp-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov10n-amba-easpp-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov10n-aspf-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo-bfrv-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov10n-easpp-bifpn-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo-aeb-100-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo-aeb-010-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo-aeb-001-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo-aeb-110-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo-aeb-101-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo-aeb-011-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolo-aeb-111-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov6n-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov7-tiny-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-mobilevit-yolo-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-hat-yolov8-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-rt-detr-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-yolov8-dee-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-aeb-faster-rcnn-s0.json:
        cache: false
        persist: true
  prepare-quick-hripcb-by-board-gtadh:
    cmd: pcbbench stage prepare quick 1 hripcb by-board gtadh --seeds 1 --model yolov8s --model yolo-gtadh --model yolov5s --model yolov8s-irmb --model eam-yolov8s --model yolov8s-gtadh-irmb --model yolov8s-gtadh --model yolov8s-ffpn-irmb --model yolov8s-ffpn --model yolov8-swin --model yolov8s-gtadh-ffpn --model faster-rcnn
    deps:
    - store/datasets/hripcb/dataset.json
    - pcbbench
    outs:
    - store/index/prepared/quick-hripcb-by-board-gtadh.json:
        cache: false
        persist: true
    - results/quick/hripcb-by-board/gtadh/contact-sheet.jpg:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-yolov8s-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-yolo-gtadh-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-yolov5s-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-yolov8s-irmb-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-eam-yolov8s-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-yolov8s-gtadh-irmb-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-yolov8s-gtadh-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-yolov8s-ffpn-irmb-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-yolov8s-ffpn-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-yolov8-swin-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-yolov8s-gtadh-ffpn-s0.json:
        cache: false
        persist: true
    - store/index/jobs/quick-hripcb-by-board-gtadh-faster-rcnn-s0.json:
        cache: false
        persist: true
  measure-quick-deeppcb-published-aeb:
    cmd: pcbbench stage measure quick 1 deeppcb published aeb
    deps:
    - store/index/scored/quick-deeppcb-published-aeb-yolov10n-s0.json
    - store/index/scored/quick-deeppcb-published-aeb-yolo-aeb-s0.json
    - store/index/scored/quick-deeppcb-published-aeb-yolo11n-s0.json
    - store/index/scored/quick-deeppcb-published-aeb-yolov5n-s0.json
    - store/index/scored/quick-deeppcb-published-aeb-yolo12n-s0.json
    - store/index/scored/quick-deeppcb-published-aeb-yolov8n-s0.json
    - store/index/scored/quick-deeppcb-published-aeb-yolo-bfrv-s0.json
    - store/index/scored/quick-deeppcb-published-aeb-mobilevit-yolo-s0.json
    - store/index/scored/quick-deeppcb-published-aeb-hat-yolov8-s0.json
    - store/index/scored/quick-deeppcb-published-aeb-rt-detr-s0.json
    - store/index/scored/quick-deeppcb-published-aeb-yolov8-dee-s0.json
    - pcbbench/inference
    outs:
    - store/index/measured/quick-deeppcb-published-aeb.json:
        cache: false
  measure-quick-deeppcb-published-extra:
    cmd: pcbbench stage measure quick 1 deeppcb published extra
    deps:
    - store/index/scored/quick-deeppcb-published-extra-difference-s0.json
    - store/index/scored/quick-deeppcb-published-extra-yolo-ref-s0.json
    - store/index/scored/quick-deeppcb-published-extra-yolo26n-s0.json
    - store/index/scored/quick-deeppcb-published-extra-yolov10n-s0.json
    - store/index/scored/quick-deeppcb-published-extra-yolo-aeb-s0.json
    - pcbbench/inference
    outs:
    - store/index/measured/quick-deeppcb-published-extra.json:
        cache: false
  measure-quick-hripcb-by-board-aeb:
    cmd: pcbbench stage measure quick 1 hripcb by-board aeb
    deps:
    - store/index/scored/quick-hripcb-by-board-aeb-yolov10n-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo-aeb-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo11n-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov10n-amba-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov10n-bifpn-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov10n-amba-bifpn-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov5n-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo12n-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov8n-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov10n-easpp-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov10n-amba-easpp-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov10n-aspf-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo-bfrv-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov10n-easpp-bifpn-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo-aeb-100-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo-aeb-010-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo-aeb-001-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo-aeb-110-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo-aeb-101-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo-aeb-011-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolo-aeb-111-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov6n-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov7-tiny-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-mobilevit-yolo-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-hat-yolov8-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-rt-detr-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-yolov8-dee-s0.json
    - store/index/scored/quick-hripcb-by-board-aeb-faster-rcnn-s0.json
    - pcbbench/inference
    outs:
    - store/index/measured/quick-hripcb-by-board-aeb.json:
        cache: false
  measure-quick-hripcb-by-board-gtadh:
    cmd: pcbbench stage measure quick 1 hripcb by-board gtadh
    deps:
    - store/index/scored/quick-hripcb-by-board-gtadh-yolov8s-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-yolo-gtadh-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-yolov5s-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-yolov8s-irmb-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-eam-yolov8s-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-yolov8s-gtadh-irmb-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-yolov8s-gtadh-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-yolov8s-ffpn-irmb-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-yolov8s-ffpn-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-yolov8-swin-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-yolov8s-gtadh-ffpn-s0.json
    - store/index/scored/quick-hripcb-by-board-gtadh-faster-rcnn-s0.json
    - pcbbench/inference
    outs:
    - store/index/measured/quick-hripcb-by-board-gtadh.json:
        cache: false
  measure-modules:
    cmd: pcbbench stage modules
    deps:
    - pcbbench
    outs:
    - store/index/measured/counts.json:
        cache: false
        persist: true
  tables-quick-hripcb-by-board-aeb:
    cmd: pcbbench stage tables quick 1 hripcb by-board aeb --table 1 --table 2 --table 4 --table 5
    deps:
    - pcbbench
    - store/index/measured/quick-hripcb-by-board-aeb.json
    outs:
    - results/quick/hripcb-by-board/aeb/table1.csv:
        cache: false
        persist: true
    - results/quick/hripcb-by-board/aeb/table2.csv:
        cache: false
        persist: true
    - results/quick/hripcb-by-board/aeb/table4.csv:
        cache: false
        persist: true
    - results/quick/hripcb-by-board/aeb/table5.csv:
        cache: false
        persist: true
  tables-quick-deeppcb-published-aeb:
    cmd: pcbbench stage tables quick 1 deeppcb published aeb --table 3
    deps:
    - pcbbench
    - store/index/measured/quick-deeppcb-published-aeb.json
    outs:
    - results/quick/deeppcb-published/aeb/table3.csv:
        cache: false
        persist: true
  tables-quick-hripcb-by-board-gtadh:
    cmd: pcbbench stage tables quick 1 hripcb by-board gtadh --table 1 --table 2 --table 3 --table 4 --table 5
    deps:
    - pcbbench
    - store/index/measured/quick-hripcb-by-board-gtadh.json
    - store/index/measured/counts.json
    outs:
    - results/quick/hripcb-by-board/gtadh/table1.csv:
        cache: false
        persist: true
    - results/quick/hripcb-by-board/gtadh/table2.csv:
        cache: false
        persist: true
    - results/quick/hripcb-by-board/gtadh/table3.csv:
        cache: false
        persist: true
    - results/quick/hripcb-by-board/gtadh/table4.csv:
        cache: false
        persist: true
    - results/quick/hripcb-by-board/gtadh/table5.csv:
        cache: false
        persist: true
  tables-quick-deeppcb-published-extra:
    cmd: pcbbench stage tables quick 1 deeppcb published extra --table 1
    deps:
    - pcbbench
    - store/index/measured/quick-deeppcb-published-extra.json
    outs:
    - results/quick/deeppcb-published/extra/table1.csv:
        cache: false
        persist: true
  figures-quick-deeppcb-published-aeb:
    cmd: pcbbench stage figures quick 1 deeppcb published aeb
    deps:
    - store/index/measured/quick-deeppcb-published-aeb.json
    - pcbbench/inference
    - pcbbench/reporting
    outs:
    - results/quick/deeppcb-published/aeb/figures:
        cache: false
  figures-quick-deeppcb-published-extra:
    cmd: pcbbench stage figures quick 1 deeppcb published extra
    deps:
    - store/index/measured/quick-deeppcb-published-extra.json
    - pcbbench/inference
    - pcbbench/reporting
    outs:
    - results/quick/deeppcb-published/extra/figures:
        cache: false
  figures-quick-hripcb-by-board-aeb:
    cmd: pcbbench stage figures quick 1 hripcb by-board aeb
    deps:
    - store/index/measured/quick-hripcb-by-board-aeb.json
    - pcbbench/inference
    - pcbbench/reporting
    outs:
    - results/quick/hripcb-by-board/aeb/figures:
        cache: false
  figures-quick-hripcb-by-board-gtadh:
    cmd: pcbbench stage figures quick 1 hripcb by-board gtadh
    deps:
    - store/index/measured/quick-hripcb-by-board-gtadh.json
    - pcbbench/inference
    - pcbbench/reporting
    outs:
    - results/quick/hripcb-by-board/gtadh/figures:
        cache: false
