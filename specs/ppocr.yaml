description: PP-OCRv6's detector and recogniser under textspot's alignment. Reads Chinese and Japanese. Downloads its models.
detector: {use: ppocr}
proposer: {use: shapes, threshold: 0.2, min_score: 0.3}
descriptor: {use: ppocr}
scorer: {use: align}
