"""A seeded, simulated endpoint on loopback, for the demo, for tests and for trying things out."""
