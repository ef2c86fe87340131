"""Files in, attempts out: one module a log format."""
