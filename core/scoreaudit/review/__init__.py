"""Reviewers' work: decisions, undo, the queue, similar responses and agreement."""
