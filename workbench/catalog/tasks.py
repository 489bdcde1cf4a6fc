from workbench.catalog.remote_encoders import use_encoder

__all__ = ["use_encoder"]
