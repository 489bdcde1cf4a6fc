"""Models that caption images and pairs: on this machine, or behind an OpenAI-compatible endpoint.

Only `local`, `grammar` and `tuning` import torch, and they run in processes of their own.
"""
