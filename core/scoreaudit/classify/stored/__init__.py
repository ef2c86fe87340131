"""Errors that survive only as text: pages, exceptions, and those stored as the answer."""
