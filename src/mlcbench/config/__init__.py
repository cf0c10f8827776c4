"""From overrides and YAML files to cells, and from a cell to its estimator. Hydra stays in here and cli."""
