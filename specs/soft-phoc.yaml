description: A dense Soft-PHOC map, Hough lines on the query's heat map, and dynamic time warping.
detector: {use: fcn}
descriptor: {use: soft-phoc}
line_proposer: {use: hough}
scorer: {use: dtw, midpoint: 0.930, steepness: 33.0}
