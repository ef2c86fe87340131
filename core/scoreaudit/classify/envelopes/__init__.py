"""Error bodies: what all of them share, and one module for each provider's own marks."""
