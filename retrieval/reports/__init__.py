"""Reads field reports, in English and Chinese: what was seen, when, where and under what circumstances."""
