description: PP-OCRv6's detector and recogniser under textspot's alignment. Reads Chinese and Japanese. Downloads its models.
detector: {use: ppocr}
proposer: {use: shapes, threshold: 0.1, min_score: 0.15}
descriptor: {use: ppocr}
scorer:
  use: align
  temperature: 1.8
  unspaced: 0.03
  calibration: {bias: -4.83, alignment: 0.72, length: 3.32, region: 0}
