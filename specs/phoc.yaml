description: A PHOC predicted for each word shape, compared with the query's by cosine.
extends: default
descriptor: {use: phoc}
scorer: {use: cosine, midpoint: 0.857, steepness: 20.1}
