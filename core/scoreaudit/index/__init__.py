"""Classified attempts as cached numpy columns, and the records that they make."""
