"""See what an LLM benchmark score is made of, review it, and repair it."""
