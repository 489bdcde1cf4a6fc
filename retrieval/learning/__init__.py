"""Trains on single images: heads, routed experts and a light student.

Only `heads.py`, `lessons.py` and `everyday.py` may be imported without torch.
"""
