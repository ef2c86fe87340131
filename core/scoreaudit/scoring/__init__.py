"""Filters, views, statistics, comparisons and the error budget."""
