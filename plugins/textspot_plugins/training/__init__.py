"""Training: a synthetic text renderer, a task for each model, and one loop. Needs the `train` extra."""
