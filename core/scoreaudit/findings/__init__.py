"""What the tool notices about a dataset, its prompts or a run: one module a family of checks."""
